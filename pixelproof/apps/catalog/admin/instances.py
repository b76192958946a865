from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator

from pixelproof.apps.catalog.admin.base import CatalogAdmin, thumbnail
from pixelproof.apps.catalog.admin.filters import choice_filter
from pixelproof.apps.catalog.models import Instance, World
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.standings import subject_of


def _profiles() -> QuerySet[Any, str]:
    return World.objects.order_by("profile").values_list("profile", flat=True).distinct()


@admin.register(Instance)
class InstanceAdmin(CatalogAdmin):
    list_display = ["picture", "asks", "answer", "task", "dataset", "difficulty", "ruling"]
    list_display_links = ["asks"]
    list_filter = ["dataset", choice_filter("profile", "profile", _profiles), "answer_kind", "ruling"]
    search_fields = ["key", "task", "question"]
    ordering = ["pk"]
    linked_by = ("version", "version__world", "version__world__campaign")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Instance]:
        return Instance.objects.select_related("dataset").defer("scene", "extra")

    @admin.display(description="image")
    def picture(self, instance: Instance) -> str:
        return thumbnail(instance.image_id)

    @admin.display(description="question")
    def asks(self, instance: Instance) -> str:
        return Truncator(instance.question).chars(140)

    def page_context(self, request: HttpRequest, record: Any) -> dict[str, Any]:
        instance = Instance.objects.select_related("dataset", "image", "version__world__campaign", "draft")
        record = instance.defer("version__files").get(pk=record.pk)
        labels = Labels(record.dataset, Instance.objects.filter(pk=record.pk))
        siblings = record.image.instances.filter(dataset=record.dataset, scene_key=record.scene_key)
        return {
            "instance": record,
            "standing": labels.standing(subject_of(record)),
            "exclusion": labels.exclusion(record),
            "answer": labels.answer(record),
            "siblings": siblings.exclude(pk=record.pk).order_by("pk")[:20] if record.scene_key else [],
            "restyled": record.restyled.order_by("pk")[:20],
            "extra": list(record.extra.items()),
        }
