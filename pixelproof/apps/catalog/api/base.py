"""What the catalogue's API views share: filtered lists, and naming the worlds that a job is for."""

from typing import Any

from django.db.models import Q, QuerySet
from django.urls import reverse
from rest_framework import serializers, viewsets

from pixelproof.apps.catalog.models import Campaign, World
from pixelproof.apps.catalog.services.worlds import MAX_DIFFICULTY
from pixelproof.apps.console.api import validated
from pixelproof.engine.seeds import MAX_SEED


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


class WorldChoiceSerializer(serializers.Serializer[Any]):
    """Becomes `worlds`: those that are named, and all of the campaign's."""

    worlds = serializers.ListField(child=serializers.CharField(), required=False, max_length=10_000)
    campaign = key_field()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        slugs, campaign = set(attrs.pop("worlds", ())), attrs.pop("campaign", None)
        if not (slugs or campaign):
            raise serializers.ValidationError("Name some worlds or a campaign.")
        if unknown := slugs - set(World.objects.filter(slug__in=slugs).values_list("slug", flat=True)):
            raise serializers.ValidationError({"worlds": f"There is no world {min(unknown)!r}."})
        if campaign and not Campaign.objects.filter(pk=campaign).exists():
            raise serializers.ValidationError({"campaign": f"There is no campaign {campaign}."})
        return attrs | {"worlds": World.objects.filter(Q(slug__in=slugs) | Q(campaign=campaign))}


class SceneChoiceSerializer(WorldChoiceSerializer):
    seed = serializers.IntegerField(required=False, min_value=0, max_value=MAX_SEED)
    difficulty = serializers.IntegerField(required=False, min_value=0, max_value=MAX_DIFFICULTY)
