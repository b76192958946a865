from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from pixelproof.apps.catalog.api.base import Catalogued, ImageUrlField, queued_for_each
from pixelproof.apps.catalog.api.runs import RUN_FIELDS, RunFilters, RunSerializer
from pixelproof.apps.catalog.models import Mask, Pattern
from pixelproof.apps.catalog.world_params import MeasurePattern
from pixelproof.apps.jobs.api import queues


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
