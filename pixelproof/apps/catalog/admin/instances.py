from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from pixelproof.apps.catalog.admin.base import CatalogAdmin
from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.final_label import Purpose
from pixelproof.apps.catalog.services.images import images_of
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.standings import subject_of


@admin.register(Instance)
class InstanceAdmin(CatalogAdmin):
    """Only each instance's own page. A dataset's gallery lists them."""

    def has_module_permission(self, request: HttpRequest) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        return redirect("admin:catalog_dataset_changelist")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Instance]:
        return Instance.objects.select_related("dataset").defer("scene", "extra")

    def page_context(self, request: HttpRequest, record: Any) -> dict[str, Any]:
        instance = Instance.objects.select_related("dataset", "image", "version__world__campaign", "draft")
        record = instance.defer("version__files").get(pk=record.pk)
        labels = Labels.of(record)
        scene = record.dataset.instances.filter(image=record.image, scene_key=record.scene_key)
        return {
            "instance": record,
            "dataset": record.dataset,
            "images": images_of(record),
            "standing": labels.standing(subject_of(record)),
            "exclusion": labels.final(record, Purpose.RELEASE).left_out,
            "label": labels.final(record),
            "siblings": scene.exclude(pk=record.pk).order_by("pk")[:20] if record.scene_key else [],
            "restyled": record.restyled.order_by("pk")[:20],
            "rewrites": record.rewrites.order_by("pk")[:20],
        }
