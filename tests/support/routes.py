"""Every route of the site, with its parameters filled in."""

import re

from django.contrib.admindocs.views import simplify_regex
from django.urls import URLResolver, get_resolver


def patterns(resolver=None, prefix=""):
    for entry in (resolver or get_resolver()).url_patterns:
        route = prefix + simplify_regex(str(entry.pattern)).lstrip("/")
        if isinstance(entry, URLResolver):
            yield from patterns(entry, route)
        else:
            yield "/" + route


def every_path(**values):
    """A parameter without a value gets 1, or an id of the right shape."""

    def fill(parameter):
        kind, _, name = parameter[1].rpartition(":")
        return str(values.get(name, "00000000-0000-4000-8000-000000000000" if kind == "uuid" else 1))

    return sorted({re.sub(r"<([\w:]+)>", fill, route) for route in patterns()})


def whole_reply(reply):
    """Headers and body, as bytes."""
    body = b"".join(reply.streaming_content) if reply.streaming else reply.content
    return reply.serialize_headers() + reply.cookies.output().encode() + body
