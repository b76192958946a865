from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator

from pixelproof.apps.catalog.admin.base import CatalogAdmin, thumbnail
from pixelproof.apps.catalog.models import Instance


@admin.register(Instance)
class InstanceAdmin(CatalogAdmin):
    list_display = ["picture", "asks", "answer", "task", "dataset", "difficulty", "ruling"]
    list_display_links = ["asks"]
    list_filter = ["dataset", "answer_kind", "ruling"]
    search_fields = ["key", "task", "question"]
    search_help_text = "Searches the id, the world or task, and the question."
    ordering = ["pk"]
    linked_by = ("version__world", "version__world__campaign")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Instance]:
        return Instance.objects.select_related("dataset").defer("scene", "extra")

    @admin.display(description="image")
    def picture(self, instance: Instance) -> str:
        return thumbnail(instance.image_id)

    @admin.display(description="question")
    def asks(self, instance: Instance) -> str:
        return Truncator(instance.question).chars(140)

    def page_context(self, request: HttpRequest, record: Any) -> dict[str, Any]:
        return {}
