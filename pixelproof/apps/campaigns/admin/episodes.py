from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.text import Truncator

from pixelproof.apps.campaigns.models import Episode
from pixelproof.apps.campaigns.templatetags.clocks import clock
from pixelproof.apps.campaigns.views.watching import transcript_context
from pixelproof.apps.catalog.admin.base import CatalogAdmin
from pixelproof.apps.console.access import is_organiser, render_in_admin


@admin.register(Episode)
class EpisodeAdmin(CatalogAdmin):
    list_display = ["__str__", "outcome", "agent_time", "cost", "why", "started_at"]
    list_filter = ["result"]
    search_fields = ["loop__campaign__name", "reason"]
    ordering = ["-id"]
    linked_by = ("loop",)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """What an agent is told may quote reviews."""
        return is_organiser(request.user)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Episode]:
        return Episode.objects.select_related("loop__campaign", "loop__job").defer("loop__settings")

    @admin.display(description="result", ordering="result")
    def outcome(self, episode: Episode) -> str:
        return format_html('<span class="badge {}">{}</span>', episode.tone, episode.status)

    @admin.display(ordering="agent_seconds")
    def agent_time(self, episode: Episode) -> str:
        return clock(episode.agent_seconds)

    @admin.display(description="reason")
    def why(self, episode: Episode) -> str:
        return Truncator(episode.reason).chars(160)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        episode = self.viewable(request, object_id)
        return render_in_admin(
            request,
            "campaigns/episode.html",
            title=str(episode),
            dossier=episode.dossier,
            examples=episode.version.examples.all() if episode.version else (),
            **transcript_context(episode),
        )
