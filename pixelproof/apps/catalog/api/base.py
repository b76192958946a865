"""What the catalogue's API views share: filtered lists, and queueing a job for each world."""

from typing import Any

from django.db.models import QuerySet
from django.urls import reverse
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from pixelproof.apps.catalog.services.queueing import queue_for_each
from pixelproof.apps.catalog.world_params import OnEachWorld
from pixelproof.apps.console.api import validated
from pixelproof.apps.jobs.api import accepted, asked


class Catalogued(viewsets.ReadOnlyModelViewSet[Any]):
    """Each field of `filters` is a query parameter of the list, and its `source` is the lookup."""

    lookup_value_regex = r"\d+"
    filters: type[serializers.Serializer[Any]] = serializers.Serializer

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self.action != "list":
            return queryset
        return queryset.filter(**validated(self.filters, self.request.query_params.dict()))


def key_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(required=False, min_value=1, max_value=2**63 - 1, **options)


class ImageUrlField(serializers.CharField):
    """Its source is an image's hash."""

    def __init__(self, **options: Any) -> None:
        super().__init__(read_only=True, **options)

    def to_representation(self, value: str) -> str:
        return reverse("catalog-image", args=[value])


def queued_for_each(request: Request, declaration: type[OnEachWorld]) -> Response:
    with asked(request, declaration) as params:
        return accepted(queue_for_each(params))
