"""Links that are handed to other people."""

from typing import Any

from django.conf import settings


def public_link(request: Any, path: str = "") -> str:
    """At the configured address if there is one: an organiser may be browsing by one that others cannot reach."""
    return f"{settings.CONFIGURED_URL or f'{request.scheme}://{request.get_host()}'}{path}"
