from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers

from pixelproof.apps.catalog.api.base import Catalogued
from pixelproof.apps.catalog.models import Campaign
from pixelproof.apps.catalog.services.overview import campaigns_overview
from pixelproof.apps.catalog.services.patterns import coverage


class CampaignSerializer(serializers.ModelSerializer[Campaign]):
    worlds = serializers.IntegerField(source="size")

    class Meta:
        model = Campaign
        fields = ["id", "name", "experiment", "agent", "worlds", "created_at"]


class CampaignDetailSerializer(CampaignSerializer):
    coverage = serializers.SerializerMethodField(help_text="Worlds by extent, then by shape.")

    class Meta(CampaignSerializer.Meta):
        fields = [*CampaignSerializer.Meta.fields, "coverage"]

    def get_coverage(self, campaign: Campaign) -> dict[str, dict[str, int]]:
        return coverage(campaign=campaign)


class CampaignFilters(serializers.Serializer[Any]):
    name = serializers.CharField(required=False)
    experiment = serializers.CharField(required=False)


@extend_schema_view(list=extend_schema(parameters=[CampaignFilters]))
class CampaignViewSet(Catalogued):
    """Collections of worlds with one origin."""

    queryset = campaigns_overview()
    filters = CampaignFilters

    def get_serializer_class(self) -> type[CampaignSerializer]:
        return CampaignDetailSerializer if self.action == "retrieve" else CampaignSerializer
