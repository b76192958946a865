"""Follows the site's own links, so that tests meet the pages, filters and forms which users do."""

import re
from collections import Counter
from html.parser import HTMLParser
from urllib.parse import parse_qs, urljoin

from tests.site.visiting import visit


class Page(HTMLParser):
    """Its links, and its forms as (method, address, fields) with the values that a browser would send."""

    def __init__(self, url, html):
        super().__init__()
        self.url, self.links, self.forms, self.select = url, [], [], None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self.links += [urljoin(self.url, given[name]) for name in ("href", "hx-get") if given.get(name)]
        if tag == "form":
            self.forms.append(
                (given.get("method", "get").lower(), urljoin(self.url, given.get("action", "")), {})
            )
        elif self.forms and tag in ("input", "textarea", "select", "button") and given.get("name"):
            self.select = given["name"]
            self.forms[-1][2].setdefault(given["name"], given.get("value") or "")
        elif (
            self.forms and tag == "option" and ("selected" in given or not self.forms[-1][2].get(self.select))
        ):
            self.forms[-1][2][self.select] = given.get("value") or ""


def crawl(client, starts, *, alike=1):
    """Each address, reply and Page. Of links that differ only in ids and values, it follows the first few."""
    waiting, followed = list(dict.fromkeys(starts)), Counter()
    known = set(waiting)
    for url in waiting:
        reply = visit(client, "get", url)
        is_html = reply.get("Content-Type", "").startswith("text/html")
        page = Page(url, reply.body.decode() if is_html else "")
        yield url, reply, page
        for link in [*page.links, reply.get("Location", "")]:
            link = link.partition("#")[0]
            if re.match(r"/(?!/|static/)", link) and link not in known:
                known.add(link)
                # By each parameter alone: a list's filters have too many combinations.
                path, _, query = link.partition("?")
                path = re.sub(r"[\w-]{32,}|\d+", "", path)
                shapes = [(path, name) for name in parse_qs(query) or [""] if name != "_changelist_filters"]
                if any(followed[shape] < alike for shape in shapes):
                    followed.update(shapes)
                    waiting.append(link)
