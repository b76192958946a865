from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_view
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from pixelproof.apps.catalog.api.base import Catalogued, ImageUrlField, key_field
from pixelproof.apps.catalog.api.runs import MaskSerializer
from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.datasets import outside_hidden
from pixelproof.apps.catalog.services.final_label import Purpose
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.patterns import stored_mask
from pixelproof.apps.catalog.services.queueing import queue_mask
from pixelproof.apps.jobs.api import JobSerializer, accepted


class FinalLabelSerializer(serializers.Serializer[Any]):
    answer = serializers.CharField()
    accepted_answers = serializers.ListField(child=serializers.CharField())
    correction = serializers.CharField(help_text="What changed the recorded label. Empty if nothing did.")
    left_out = serializers.CharField(help_text="Why a release would not hold it. Empty if it would.")


class InstanceSerializer(serializers.ModelSerializer[Instance]):
    image_url = ImageUrlField(source="image_id", allow_null=True)
    image_urls = serializers.ListField(child=ImageUrlField(), source="image_ids", read_only=True)
    digest = serializers.CharField(source="version.digest", allow_null=True)
    answer_kind = serializers.CharField()
    ruling = serializers.CharField()
    final = serializers.SerializerMethodField()

    class Meta:
        model = Instance
        exclude = ["image", "more_images", "version"]

    @extend_schema_field(FinalLabelSerializer)
    def get_final(self, instance: Instance) -> dict[str, Any]:
        label = self._labels[instance.dataset_id].final(instance, Purpose.RELEASE)
        return {
            "answer": label.answer,
            "accepted_answers": label.target.accepted,
            "correction": label.correction,
            "left_out": label.left_out,
        }

    @cached_property
    def _labels(self) -> dict[int, Labels]:
        """For each dataset among the instances that are shown."""
        shown: Any = self.root.instance
        rows = Instance.objects.filter(pk__in=[each.pk for each in (shown if self.parent else [shown])])
        datasets = Dataset.objects.filter(pk__in=rows.values("dataset"))
        return {dataset.pk: Labels(dataset, rows.filter(dataset=dataset)) for dataset in datasets}


class InstanceFilters(serializers.Serializer[Any]):
    dataset = key_field()
    world = serializers.CharField(required=False, source="version__world__slug")
    task = serializers.CharField(required=False)
    profile = serializers.CharField(required=False)


@extend_schema_view(list=extend_schema(parameters=[InstanceFilters]))
class InstanceViewSet(Catalogued):
    """Instances, with their recorded answers and their final labels."""

    queryset = Instance.objects.select_related("version").defer("version__files").order_by("pk")
    serializer_class = InstanceSerializer
    filters = InstanceFilters

    def get_queryset(self) -> QuerySet[Instance]:
        """One that an update has retired is in no list, but keeps its address."""
        return outside_hidden(super().get_queryset()).filter(
            **{"retired_in": 0} if self.action == "list" else {}
        )

    @extend_schema(responses=MaskSerializer)
    @action(detail=True)
    def mask(self, request: Request, pk: str) -> Response:
        """The cells of the image that the inverse program depends on; 404 until they have been measured."""
        if not (mask := stored_mask(instance=self.get_object())):
            raise NotFound("It has not been measured. POST here to measure it.")
        return Response(MaskSerializer(mask).data)

    @extend_schema(request=None, responses={202: JobSerializer})
    @mask.mapping.post
    def measure(self, request: Request, pk: str) -> Response:
        """Queues the measurement."""
        return accepted(queue_mask(instance=self.get_object()))
