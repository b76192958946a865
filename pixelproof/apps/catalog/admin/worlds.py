from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import Http404, HttpRequest
from django.template.loader import render_to_string

from pixelproof.apps.catalog.admin.actions import WorldActionsAdmin
from pixelproof.apps.catalog.admin.base import gallery_url, link, list_url, thumbnail
from pixelproof.apps.catalog.admin.filters import choice_filter, outcome_filter
from pixelproof.apps.catalog.models import CheckRun, Pattern, Replay, Standing, World
from pixelproof.apps.catalog.services.overview import worlds_overview
from pixelproof.apps.catalog.services.proofs import version_has_proof
from pixelproof.apps.catalog.services.worlds import source_of
from pixelproof.engine.footprint import EXTENTS, SHAPES

_RECENT = 10


@admin.register(World)
class WorldAdmin(WorldActionsAdmin):
    list_display = ["picture", "world", "in_campaign", "profile", "results"]
    list_display_links = None
    list_filter = [
        outcome_filter("latest checks", "checks_passed"),
        outcome_filter("latest replay", "replay_passed"),
        choice_filter("standing", "standing", lambda: [*Standing.Audit.values, *Standing.Ruling.values]),
        "profile",
        choice_filter("extent", "extent", lambda: EXTENTS),
        choice_filter("shape", "shape", lambda: SHAPES),
        "campaign",
    ]
    search_fields = ["slug", "title", "campaign__name"]
    worlds_by = "pk"

    def get_queryset(self, request: HttpRequest) -> QuerySet[World]:
        return worlds_overview()

    @admin.display(description="image")
    def picture(self, world: Any) -> str:
        return thumbnail(world.cover)

    @admin.display(ordering="slug")
    def world(self, world: World) -> str:
        return link(world.get_absolute_url(), world.slug, note=world.title)

    @admin.display(description="campaign", ordering="campaign__name")
    def in_campaign(self, world: World) -> str:
        return link(world.campaign.get_absolute_url(), world.campaign)

    def results(self, world: World) -> str:
        return render_to_string("catalog/results.html", {"world": world})

    def page_context(self, request: HttpRequest, record: World) -> dict[str, Any]:
        versions = list(record.versions.defer("files").order_by("-pk"))
        wanted = request.GET.get("version", str(record.current_id))
        if not (version := next((each for each in versions if str(each.pk) == wanted), None)):
            raise Http404
        by_dataset = version.instances.values_list("dataset", "dataset__name", "task").annotate(Count("pk"))
        examples = list(version.examples.all())
        chosen = next(
            (each for each in examples if str(each.position) == request.GET.get("example", "0")), None
        )
        return {
            "title": record.title,
            "version": version,
            "versions": versions,
            "source": source_of(version),
            "examples": examples,
            "questions_vary": len({question["text"] for each in examples for question in each.questions[:1]})
            > 1,
            "proved_example": chosen if version_has_proof(version.pk) else None,
            "standing": Standing.objects.filter(version=version).first(),
            "check_runs": list(version.check_runs.all()[:_RECENT]),
            "replays": list(version.replays.all()[:_RECENT]),
            "pattern": Pattern.objects.filter(version=version).prefetch_related("masks").first(),
            "datasets": [
                (name, count, gallery_url(pk, task=task))
                for pk, name, task, count in by_dataset.order_by("dataset__name")
            ],
            "check_runs_url": list_url(CheckRun, version__world=record.pk),
            "replays_url": list_url(Replay, version__world=record.pk),
        }
