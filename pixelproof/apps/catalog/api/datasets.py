from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from pixelproof.answers.metrics import Metric
from pixelproof.apps.catalog.api.base import Catalogued
from pixelproof.apps.catalog.models import Dataset, DatasetVersion
from pixelproof.apps.catalog.services.datasets import rename_dataset, set_metric
from pixelproof.apps.catalog.services.deleting import delete_dataset
from pixelproof.apps.catalog.services.overview import datasets_overview
from pixelproof.apps.catalog.services.versions import history
from pixelproof.apps.catalog.world_params import Generate
from pixelproof.apps.console.api import validated
from pixelproof.apps.jobs.api import queued, queues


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
            "metric",
            "recipe",
            "created_at",
        ]


class DatasetVersionSerializer(serializers.ModelSerializer[DatasetVersion]):
    class Meta:
        model = DatasetVersion
        fields = ["number", "source", "created_at", *DatasetVersion.COUNTS]


class DatasetChangeSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(required=False, max_length=200)
    metric = serializers.ChoiceField(list(Metric.choices().items()), required=False)


class DatasetDeletionSerializer(serializers.Serializer[Any]):
    with_paid_replies = serializers.BooleanField(
        default=False, help_text="Delete it even if hosted models have replied to it."
    )


class DatasetFilters(serializers.Serializer[Any]):
    name = serializers.CharField(required=False)


@extend_schema_view(list=extend_schema(parameters=[DatasetFilters]))
class DatasetViewSet(Catalogued):
    """Generated and imported datasets."""

    queryset = datasets_overview()
    serializer_class = DatasetSerializer
    filters = DatasetFilters

    @queues(Generate)
    def create(self, request: Request) -> Response:
        """Queues the generation of a dataset from the chosen worlds, or extends one."""
        return queued(request, Generate)

    @extend_schema(responses=DatasetVersionSerializer(many=True))
    @action(detail=True, pagination_class=None, url_name="history")
    def versions(self, request: Request, pk: str) -> Response:
        """Its history, the oldest first. The counts compare each version with the one before."""
        return Response(DatasetVersionSerializer(history(self.get_object()), many=True).data)

    @extend_schema(request=DatasetChangeSerializer, responses=DatasetSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Renames the dataset, or sets its metric."""
        dataset, asked = self.get_object(), validated(DatasetChangeSerializer, request.data)
        with transaction.atomic():
            rename_dataset(dataset=dataset, name=asked.get("name", dataset.name))
            if "metric" in asked:
                set_metric(dataset=dataset, metric=asked["metric"])
        return Response(DatasetSerializer(dataset).data)

    @extend_schema(parameters=[DatasetDeletionSerializer], responses={204: None})
    def destroy(self, request: Request, pk: str) -> Response:
        """Deletes the dataset. One that a study or a release rests on is refused with 409."""
        asked = validated(DatasetDeletionSerializer, request.query_params.dict())
        delete_dataset(dataset=self.get_object(), **asked)
        return Response(status=204)
