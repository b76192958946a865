from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Count, Min, QuerySet
from django.http import HttpRequest

from pixelproof.apps.catalog.admin.base import CatalogAdmin, count_of, link, list_url
from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.standings import Standings, subject

_TASKS_PER_PAGE = 48


@admin.register(Dataset)
class DatasetAdmin(CatalogAdmin):
    list_display = ["name", "instances", "licence", "created_at"]
    search_fields = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Dataset]:
        return Dataset.objects.annotate(size=count_of(Instance.objects.all(), "dataset"))

    @admin.display(ordering="size")
    def instances(self, dataset: Any) -> str:
        return link(list_url(Instance, dataset__id__exact=dataset.pk), f"{dataset.size:,}")

    def page_context(self, request: HttpRequest, record: Dataset) -> dict[str, Any]:
        tasks = record.instances.values("task").annotate(size=Count("pk"), first=Min("pk")).order_by("task")
        page = Paginator(tasks, _TASKS_PER_PAGE).get_page(request.GET.get("page"))
        covers = Instance.objects.only("image", "version").in_bulk([row["first"] for row in page])
        standings = Standings(record)
        for row in page:
            cover = covers[row["first"]]
            about = subject(version_id=cover.version_id, dataset_id=record.pk, task=row["task"])
            row |= {
                "image": cover.image_id,
                "standing": standings.get(about),
                "url": list_url(Instance, dataset__id__exact=record.pk, task=row["task"]),
            }
        return {"tasks": page, "instances_url": list_url(Instance, dataset__id__exact=record.pk)}
