from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from pixelproof.apps.catalog.api.base import Catalogued, SceneChoiceSerializer, WorldChoiceSerializer
from pixelproof.apps.catalog.api.runs import RUN_FIELDS, FailureSerializer, OutcomeFilters, RunSerializer
from pixelproof.apps.catalog.models import Replay
from pixelproof.apps.catalog.services.queueing import queue_replay, queue_rerender
from pixelproof.apps.console.api import validated
from pixelproof.apps.jobs.api import JobSerializer, accepted
from pixelproof.engine.replay import DEFAULT_SCENES
from pixelproof.engine.seeds import MAX_SCENES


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


class NewReplaySerializer(SceneChoiceSerializer):
    scenes = serializers.IntegerField(default=DEFAULT_SCENES, min_value=1, max_value=MAX_SCENES)


@extend_schema_view(list=extend_schema(parameters=[OutcomeFilters]))
class ReplayViewSet(Catalogued):
    """Replays, newest first."""

    queryset = (
        Replay.objects.select_related("version__world").defer("version__files").prefetch_related("failures")
    )
    serializer_class = ReplaySerializer
    filters = OutcomeFilters

    @extend_schema(request=NewReplaySerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Queues a replay of each chosen world on fresh scenes."""
        return accepted(queue_replay(**validated(NewReplaySerializer, request.data)))

    @extend_schema(request=WorldChoiceSerializer, responses={202: JobSerializer})
    @action(detail=False, methods=["post"])
    def stored(self, request: Request) -> Response:
        """Queues the re-rendering of each chosen world's stored instances."""
        return accepted(queue_rerender(**validated(WorldChoiceSerializer, request.data)))
