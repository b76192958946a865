"""The filled site has AWKWARD in every question, note and name. No page or file may take it for code."""

import csv
import io
import re
import zipfile
from pathlib import PurePosixPath
from xml.etree import ElementTree

from django.utils.http import urlencode
from markdown_it import MarkdownIt

from review.models import Reviewer
from tests.site.crawling import crawl
from tests.site.visiting import logged_in, real_paths
from tests.stored.fill import AWKWARD

KINDS = {"text/html": ".html", "text/csv": ".csv", "image/svg+xml": ".svg", "application/zip": ".zip"}


def documents(name, kind, body):
    if kind != ".zip":
        yield name, kind, body
        return
    with zipfile.ZipFile(io.BytesIO(body)) as packed:
        for member in packed.namelist():
            yield from documents(f"{name} {member}", PurePosixPath(member).suffix, packed.read(member))


def is_inert(kind, text):
    if kind == ".csv":
        return not any(cell.startswith("=") for row in csv.reader(io.StringIO(text)) for cell in row)
    if kind == ".tex":
        return not re.search(r"\\input|(?<!\\)[$&_#]é|x\\?}%", text)
    if kind == ".svg":
        return not ElementTree.fromstring(text).findall(".//{*}script")
    if kind == ".md":
        text = MarkdownIt().render(re.sub(r"(?s)\A---\n.*?\n---\n", "", text))  # without its YAML
    return "<script>alert" not in text and "&lt;/script&gt;14" not in text


def test_script_stays_text_in_every_page_and_file(filled):
    tokens = Reviewer.objects.filter(study__slug="study", revoked_at=None).values_list("token", flat=True)
    starts = [path.format(token=token) for path in real_paths().values() for token in tokens]
    starts = [path for path in starts if not re.search(r"^/api/|/(add|delete|history)/$", path)]
    starts += [
        f"{path}?{urlencode({'q': AWKWARD})}" for path in starts if re.fullmatch(r"/admin/\w+/\w+/", path)
    ]
    shown = {}
    for url, reply, _ in crawl(logged_in("organiser"), starts):
        assert reply.status_code < 500 or url == "/healthz/jobs", url
        for name, kind, body in documents(
            url, KINDS.get(reply.get("Content-Type", "").split(";")[0]), reply.body
        ):
            if kind in (".html", ".csv", ".tex", ".svg", ".md") and b"alert(7)" in body:
                shown[name] = kind
                assert is_inert(kind, body.decode("utf-8-sig")), name
    assert set(shown.values()) == {".html", ".csv", ".tex", ".svg", ".md"}
    for place in (
        "/r/",
        "/join/",
        "/admin/catalog/instance/",
        "/studies/study/adjudication/",
        "/studies/study/report/",
    ):
        assert any(name.startswith(place) for name in shown), place


def test_the_check_would_notice():
    for kind in (".html", ".csv", ".tex", ".md"):
        assert not is_inert(kind, AWKWARD)
    assert not is_inert(".svg", "<svg><text><script>alert(7)</script></text></svg>")
