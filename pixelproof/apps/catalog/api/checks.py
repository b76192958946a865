from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from pixelproof.apps.catalog.api.base import Catalogued, queued_for_each
from pixelproof.apps.catalog.api.runs import RUN_FIELDS, FailureSerializer, OutcomeFilters, RunSerializer
from pixelproof.apps.catalog.models import CheckRun
from pixelproof.apps.catalog.world_params import Verify
from pixelproof.apps.jobs.api import queues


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
    """Runs of the eleven checks, newest first."""

    queryset = (
        CheckRun.objects.select_related("version__world").defer("version__files").prefetch_related("failures")
    )
    serializer_class = CheckRunSerializer
    filters = OutcomeFilters

    @queues(Verify)
    def create(self, request: Request) -> Response:
        """Queues the checks of the chosen worlds."""
        return queued_for_each(request, Verify)
