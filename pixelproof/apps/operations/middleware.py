"""Turns away text that no database may be asked about."""

from collections.abc import Callable

from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.core.exceptions import ValidationError
from django.core.validators import ProhibitNullCharactersValidator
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

    def process_view(self, request: HttpRequest, view: object, *arguments: object) -> HttpResponse | None:
        """Django's admin hands the ids of an action's rows to the database unchecked."""
        if request.method == "POST" and (page := getattr(view, "model_admin", None)):
            try:
                for chosen in request.POST.getlist(ACTION_CHECKBOX_NAME):
                    ProhibitNullCharactersValidator()(page.opts.pk.to_python(chosen))
            except ValidationError:
                return refusal(request, "The form names a row by something that is no id.", status=400)
        return None
