from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from django.utils.text import Truncator

from pixelproof.apps.catalog.admin.base import CatalogAdmin, thumbnail
from pixelproof.apps.catalog.admin.filters import choice_filter
from pixelproof.apps.catalog.models import Instance, World
from pixelproof.apps.catalog.services.images import images_of
from pixelproof.apps.catalog.services.labels import Labels, Purpose, defective
from pixelproof.apps.catalog.services.standings import subject_of
from pixelproof.typesetting import typeset

_LISTED = 200  # characters of a text in the list


def _profiles() -> QuerySet[Any, str]:
    return World.objects.order_by("profile").values_list("profile", flat=True).distinct()


class _DefectFilter(admin.SimpleListFilter):
    title = parameter_name = "defect"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("waiting", "awaiting a ruling")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return defective(queryset) if self.value() else queryset


@admin.register(Instance)
class InstanceAdmin(CatalogAdmin):
    list_display = ["picture", "asks", "recorded", "place"]
    list_display_links = ["asks"]
    list_filter = [
        "dataset",
        choice_filter("profile", "profile", _profiles),
        "answer_kind",
        "ruling",
        _DefectFilter,
    ]
    search_fields = ["key", "task", "question"]
    ordering = ["pk"]
    actions = ["review"]
    linked_by = ("version", "version__world", "version__world__campaign")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Instance]:
        return Instance.objects.select_related("dataset").defer("scene", "extra")

    @admin.display(description="image")
    def picture(self, instance: Instance) -> str:
        more = format_html("<br>and {} more", len(instance.more_images)) if instance.more_images else ""
        return format_html("{}{}", thumbnail(instance.image_id), more)

    @admin.display(description="question")
    def asks(self, instance: Instance) -> str:
        return mark_safe(typeset(_shortened(instance.question) or "(empty)"))

    @admin.display(description="recorded answer", ordering="answer")
    def recorded(self, instance: Instance) -> str:
        state = instance.ruling or ("defective" if instance.defect else "")
        tone = {"valid": "good", "corrected": "warn"}.get(state, "bad")
        badge = format_html('<br><span class="badge {}">{}</span>', tone, state) if state else ""
        return format_html("{}{}", mark_safe(typeset(_shortened(instance.answer))), badge)

    @admin.display(description="world or task", ordering="task")
    def place(self, instance: Instance) -> str:
        level = "" if instance.difficulty is None else f", difficulty {instance.difficulty}"
        return format_html('{}<br><span class="quiet">{}{}</span>', instance.task, instance.dataset, level)

    @admin.action(description="Review the selected instances in a study", permissions=["operate"])
    def review(self, request: HttpRequest, chosen: QuerySet[Instance]) -> HttpResponse | None:
        datasets = list(chosen.order_by().values_list("dataset", flat=True).distinct()[:2])
        if len(datasets) != 1:
            self.message_user(request, "A study reviews one dataset. Select from only one.", messages.ERROR)
            return None
        request.session["study_ids"] = list(chosen.values_list("key", flat=True))
        return redirect(reverse("admin:review_study_add", query={"dataset": datasets[0], "selection": 1}))

    def page_context(self, request: HttpRequest, record: Any) -> dict[str, Any]:
        instance = Instance.objects.select_related("dataset", "image", "version__world__campaign", "draft")
        record = instance.defer("version__files").get(pk=record.pk)
        labels = Labels.of(record)
        scene = record.dataset.instances.filter(image=record.image, scene_key=record.scene_key)
        return {
            "instance": record,
            "images": images_of(record),
            "standing": labels.standing(subject_of(record)),
            "exclusion": labels.final(record, Purpose.RELEASE).left_out,
            "label": labels.final(record),
            "siblings": scene.exclude(pk=record.pk).order_by("pk")[:20] if record.scene_key else [],
            "restyled": record.restyled.order_by("pk")[:20],
            "rewrites": record.rewrites.order_by("pk")[:20],
            "extra": list(record.extra.items()),
        }


def _shortened(text: str) -> str:
    """On one line, and never cut inside a formula."""
    whole = " ".join(text.split())
    short = Truncator(whole).chars(_LISTED)
    return short if short == whole or short.count("$") % 2 == 0 else f"{short.rpartition('$')[0]}…"
