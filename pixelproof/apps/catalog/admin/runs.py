"""The history of check runs and replays, whose pages differ only in their templates."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from pixelproof.apps.catalog.admin.base import CatalogAdmin, outcome
from pixelproof.apps.catalog.models import CheckRun, Replay


@admin.register(CheckRun)
class RunAdmin(CatalogAdmin):
    list_display = ["version", "result", "summary", "seed", "isolation", "created_at"]
    list_filter = ["passed"]
    search_fields = ["version__world__slug", "version__world__campaign__name"]
    linked_by = ("version__world",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).select_related("version__world").defer("version__files")

    @admin.display(ordering="passed")
    def result(self, run: CheckRun | Replay) -> str:
        return outcome(run.passed)

    def page_context(self, request: HttpRequest, record: CheckRun | Replay) -> dict[str, Any]:
        return {"run": record, "failures": record.failures.select_related("instance")}


@admin.register(Replay)
class ReplayAdmin(RunAdmin):
    list_filter = ["passed", "mode"]
