from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from pixelproof.apps.catalog.api.base import Catalogued, SceneChoiceSerializer
from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.generation import PURPOSES
from pixelproof.apps.catalog.services.overview import datasets_overview
from pixelproof.apps.catalog.services.queueing import queue_generate
from pixelproof.apps.console.api import validated
from pixelproof.apps.jobs.api import JobSerializer, accepted


class DatasetSerializer(serializers.ModelSerializer[Dataset]):
    instances = serializers.IntegerField(source="size")
    complete = serializers.BooleanField(help_text="False while a world still owes it scenes.")

    class Meta:
        model = Dataset
        fields = [
            "id",
            "name",
            "instances",
            "complete",
            "licence",
            "credit",
            "not_for_training",
            "created_at",
        ]


class GenerationSerializer(SceneChoiceSerializer):
    name = serializers.CharField()
    per_world = serializers.IntegerField()
    purpose = serializers.ChoiceField(PURPOSES, default="review")


class DatasetFilters(serializers.Serializer[Any]):
    name = serializers.CharField(required=False)


@extend_schema_view(list=extend_schema(parameters=[DatasetFilters]))
class DatasetViewSet(Catalogued):
    """Generated and imported datasets."""

    queryset = datasets_overview()
    serializer_class = DatasetSerializer
    filters = DatasetFilters

    @extend_schema(request=GenerationSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Queues the generation of a dataset from the chosen worlds, or extends one."""
        return accepted(queue_generate(**validated(GenerationSerializer, request.data)))
