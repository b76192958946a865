"""Every field of every form, and every part of every link, with odd values. Too long for each commit."""

import random
import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.fuzz import odd
from tests.site.crawling import crawl
from tests.site.visiting import a_review, logged_in, real_paths, visit

TEXTS = [text for text in odd.TEXTS if text != "\ud800"]  # no browser can send that
WORST = ["a\0b", str(2**63), "²"]


def requests(client):
    """(method, path, fields), one of each shape."""
    token, found = a_review().reviewer.token, {}
    paths = [path.format(token=token) for path in real_paths().values()]
    for url, _, page in crawl(client, [path for path in paths if not re.search("/(delete|history)/$", path)]):
        for method, address, fields in [("get", url, {}), *page.forms]:
            parts = urlsplit(address)
            fields = (dict(parse_qsl(parts.query)) if method == "get" else {}) | fields
            for name in [None, *fields.keys() - {"csrfmiddlewaretoken"}]:
                shape = (method, re.sub(r"[\w-]{32,}|\d+", "", parts.path), name)
                found.setdefault(shape, (method, parts.path, fields, name))
    return found.values()


@pytest.mark.skipif(odd.SCALE == 1, reason="It runs when FUZZ is set.")
def test_no_form_or_link_has_a_server_error(faults):
    client, sent = logged_in("organiser"), 0
    client.raise_request_exception = False
    for method, path, fields, name in requests(client):
        for text in [*WORST, *random.sample(TEXTS, min(odd.SCALE // 10, len(TEXTS)))]:
            spoilt = (
                (path, fields | {name: text})
                if name
                else (re.sub(r"(?<=/)\d+(?=/)", lambda _, text=text: text, path), fields)
            )
            if spoilt != (path, fields):
                faults.sending, sent = (method, name, text[:30], *spoilt), sent + 1
                visit(client, method, *spoilt)
    print(f"{sent} requests")
    assert sent and not faults, str(faults)
