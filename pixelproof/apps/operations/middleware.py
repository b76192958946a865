"""Turns away text that no database may be asked about."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from pixelproof.apps.operations.errors import refusal


class StorableText:
    """PostgreSQL cannot even look for a NUL, and one that SQLite stored would bar a later move there."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return refusal(request, "The address holds a NUL character.", status=400)
        return self.get_response(request)
