from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import Truncator

from pixelproof.apps.console.read_only import ReadOnlyAdmin
from pixelproof.apps.evaluations.models import Response


@admin.register(Response)
class ResponseAdmin(ReadOnlyAdmin):
    list_display = ["instance", "evaluator", "status", "answer", "recorded_answer", "correct", "said"]
    list_filter = ["status", "correct", "evaluator", "instance__dataset"]
    search_fields = ["instance__key", "instance__task"]
    search_help_text = "Searches the instance's id, and its world or task."
    ordering = ["pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Response]:
        rows = Response.objects.select_related("instance", "evaluator")
        return rows.defer("reasoning", "instance__scene", "instance__extra")

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        linked = lookup in ("instance__task", "instance__version")
        return linked or super().lookup_allowed(lookup, value, request)

    def recorded_answer(self, response: Response) -> str:
        return response.instance.answer

    @admin.display(description="reply or error")
    def said(self, response: Response) -> str:
        return Truncator((response.reply or response.error)[:200]).chars(100)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        """The instance's page has the image, and every model's reply."""
        return redirect(self.viewable(request, object_id).instance)
