from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from pixelproof.apps.catalog.api.base import Catalogued, queued_for_each
from pixelproof.apps.catalog.api.runs import RUN_FIELDS, FailureSerializer, OutcomeFilters, RunSerializer
from pixelproof.apps.catalog.models import Replay
from pixelproof.apps.catalog.world_params import ReplayFresh, Rerender
from pixelproof.apps.jobs.api import queues


class ReplaySerializer(RunSerializer):
    mode = serializers.CharField(help_text="fresh or stored")
    failures = FailureSerializer(many=True)

    class Meta:
        model = Replay
        fields = [
            *RUN_FIELDS,
            *[
                "mode",
                "passed",
                "seed",
                "difficulty",
                "scenes",
                "agreed",
                "quarantined",
                "failed",
                "failures",
            ],
        ]


@extend_schema_view(list=extend_schema(parameters=[OutcomeFilters]))
class ReplayViewSet(Catalogued):
    """Replays, newest first."""

    queryset = (
        Replay.objects.select_related("version__world").defer("version__files").prefetch_related("failures")
    )
    serializer_class = ReplaySerializer
    filters = OutcomeFilters

    @queues(ReplayFresh)
    def create(self, request: Request) -> Response:
        """Queues a replay of each chosen world on fresh scenes."""
        return queued_for_each(request, ReplayFresh)

    @queues(Rerender)
    @action(detail=False, methods=["post"])
    def stored(self, request: Request) -> Response:
        """Queues the re-rendering of each chosen world's stored instances."""
        return queued_for_each(request, Rerender)
