"""Check runs, replays and patterns: each is a list, and a POST queues one for each chosen world."""

from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from pixelproof.apps.catalog.api.base import Catalogued, ImageUrlField, key_field, queued_for_each
from pixelproof.apps.catalog.models import CheckRun, Failure, Mask, Pattern, Replay
from pixelproof.apps.catalog.world_params import MeasurePattern, ReplayFresh, Rerender, Verify
from pixelproof.apps.jobs.api import queues

RUN_FIELDS = ["id", "world", "digest", "isolation", "libraries", "created_at"]


class RunSerializer(serializers.ModelSerializer[Any]):
    world = serializers.CharField(source="version.world.slug")
    digest = serializers.CharField(source="version.digest")


class RunFilters(serializers.Serializer[Any]):
    world = serializers.CharField(required=False, source="version__world__slug")
    campaign = key_field(source="version__world__campaign")


class OutcomeFilters(RunFilters):
    passed = serializers.BooleanField(required=False)


class FailureSerializer(serializers.ModelSerializer[Failure]):
    check = serializers.CharField(source="check_name")
    image_url = ImageUrlField(source="image_id", allow_null=True)

    class Meta:
        model = Failure
        fields = ["check", "message", "seed", "image_url", "forward", "inverse", "traceback", "instance"]


class CheckSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    status = serializers.CharField(help_text="pass, warn, fail, not_applicable or not_run")
    detail = serializers.CharField()
    explanation = serializers.CharField()


class CheckRunSerializer(RunSerializer):
    checks = CheckSerializer(many=True)
    failures = FailureSerializer(many=True)

    class Meta:
        model = CheckRun
        fields = [*RUN_FIELDS, "passed", "seed", "difficulty", "checks", "failures"]


@extend_schema_view(list=extend_schema(parameters=[OutcomeFilters]))
class CheckRunViewSet(Catalogued):
    """Runs of a world's checks, newest first."""

    queryset = (
        CheckRun.objects.select_related("version__world").defer("version__files").prefetch_related("failures")
    )
    serializer_class = CheckRunSerializer
    filters = OutcomeFilters

    @queues(Verify)
    def create(self, request: Request) -> Response:
        """Queues the checks of the chosen worlds."""
        return queued_for_each(request, Verify)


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


class MaskSerializer(serializers.ModelSerializer[Mask]):
    image_url = ImageUrlField(source="image_id")
    cells = serializers.ListField(child=serializers.ListField(child=serializers.BooleanField()))

    class Meta:
        model = Mask
        fields = ["seed", "image_url", "cells", "extent", "shape"]


class PatternSerializer(RunSerializer):
    masks = MaskSerializer(many=True)

    class Meta:
        model = Pattern
        fields = [*RUN_FIELDS, "extent", "shape", "complete", "stable", "footprint", "masks"]


@extend_schema_view(list=extend_schema(parameters=[RunFilters]))
class PatternViewSet(Catalogued):
    """Spatial patterns, one for each measured world version, newest first."""

    queryset = (
        Pattern.objects.select_related("version__world")
        .defer("version__files")
        .prefetch_related("masks")
        .order_by("-pk")
    )
    serializer_class = PatternSerializer
    filters = RunFilters

    @queues(MeasurePattern)
    def create(self, request: Request) -> Response:
        """Queues the measurement of each chosen world."""
        return queued_for_each(request, MeasurePattern)
