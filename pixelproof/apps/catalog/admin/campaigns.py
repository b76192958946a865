import math
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest

from pixelproof.apps.catalog.admin.actions import WorldActionsAdmin
from pixelproof.apps.catalog.admin.base import link, list_url
from pixelproof.apps.catalog.models import Campaign, World
from pixelproof.apps.catalog.services.overview import campaigns_overview, worlds_overview
from pixelproof.apps.catalog.services.patterns import coverage
from pixelproof.engine.footprint import SHAPES

_WORLDS_PER_PAGE = 48
_SHADES = 4  # catalog.css has a class for each


@admin.register(Campaign)
class CampaignAdmin(WorldActionsAdmin):
    list_display = ["name", "worlds_in", "experiment", "agent", "created_at"]
    list_filter = ["experiment", "agent"]
    search_fields = ["name", "experiment", "agent"]
    worlds_by = "campaign"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Campaign]:
        return campaigns_overview()

    @admin.display(description="worlds", ordering="size")
    def worlds_in(self, campaign: Any) -> str:
        return link(list_url(World, campaign__id__exact=campaign.pk), f"{campaign.size:,}")

    def page_context(self, request: HttpRequest, record: Campaign) -> dict[str, Any]:
        worlds = worlds_overview().filter(campaign=record)
        return {
            "worlds": Paginator(worlds, _WORLDS_PER_PAGE).get_page(request.GET.get("page")),
            "counts": worlds.aggregate(
                checked=Count("pk", filter=Q(checks_passed=True)),
                replayed=Count("pk", filter=Q(replay_passed=True)),
                failed=Count("pk", filter=Q(replay_passed=False)),
                measured=Count("current__pattern"),
            ),
            "shapes": SHAPES,
            "coverage": _chart(record),
            "worlds_url": list_url(World, campaign__id__exact=record.pk),
        }


def _chart(campaign: Campaign) -> dict[str, Any]:
    grid = coverage(campaign=campaign)
    counts = [count for row in grid.values() for count in row.values()]
    rows = {
        extent: [
            (shape, count, math.ceil(_SHADES * count / (max(counts) or 1))) for shape, count in row.items()
        ]
        for extent, row in grid.items()
    }
    return {"rows": rows.items(), "covered": sum(map(bool, counts))}
