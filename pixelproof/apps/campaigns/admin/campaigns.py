"""What agents add to the catalogue's list and page of campaigns."""

from datetime import date
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from pixelproof.apps.campaigns.models import Episode, Loop
from pixelproof.apps.campaigns.views.watching import campaign_context
from pixelproof.apps.catalog.admin import campaigns as catalogue
from pixelproof.apps.catalog.models import Campaign, World
from pixelproof.apps.console.hooks import Link, Panel, on_list, on_page

admin.site.unregister(Campaign)


@admin.register(Campaign)
class CampaignAdmin(catalogue.CampaignAdmin):
    list_display = ["name", "state", "worlds_in", "experiment", "agent", "begun"]
    actions = ["compare", "review", *catalogue.CampaignAdmin.actions]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Campaign]:
        return super().get_queryset(request).select_related("loop__job")

    def state(self, campaign: Campaign) -> str:
        if not hasattr(campaign, "loop"):
            return ""
        return format_html('<span class="badge {}">{}</span>', campaign.loop.tone, campaign.loop.state)

    @admin.display(ordering="created_at")
    def begun(self, campaign: Campaign) -> date:
        return campaign.created_at.date()

    @admin.action(description="Compare", permissions=["operate"])
    def compare(self, request: HttpRequest, chosen: QuerySet[Any]) -> HttpResponse:
        return redirect(_with("campaigns-compared", *chosen.values_list("pk", flat=True)))

    @admin.action(description="Review in a study", permissions=["operate"])
    def review(self, request: HttpRequest, chosen: QuerySet[Any]) -> HttpResponse:
        return redirect(_with("campaigns-in-a-study", *chosen.values_list("pk", flat=True)))


@on_list(Campaign)
def start() -> Link:
    return Link("Start a campaign", reverse("campaign-start"))


@on_list(Campaign)
def compare() -> Link:
    return Link("Compare campaigns", reverse("campaigns-compared"))


@on_page(Campaign)
def review(campaign: Campaign) -> Link | None:
    return (
        Link("Review in a study", _with("campaigns-in-a-study", campaign.pk))
        if campaign.worlds.exists()
        else None
    )


@on_page(Campaign)
def episodes(campaign: Campaign) -> Panel | None:
    loop = Loop.objects.filter(campaign=campaign).select_related("campaign", "job").first()
    return Panel("Episodes", "campaigns/run.html", campaign_context(loop)) if loop else None


@on_page(World)
def origin(world: World) -> Link | None:
    episode = Episode.objects.filter(version__world=world).first()
    return Link("The episode that wrote it", episode.get_absolute_url()) if episode else None


def _with(route: str, *campaigns: int) -> str:
    return reverse(route, query={"campaigns": "-".join(map(str, campaigns))})
