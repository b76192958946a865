from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from pixelproof.apps.campaigns.models import Dossier, Episode, Step
from pixelproof.apps.catalog.api.base import Catalogued, ImageUrlField, key_field


class EpisodeSerializer(serializers.ModelSerializer[Episode]):
    campaign = serializers.IntegerField(source="loop_id")
    world = serializers.CharField(source="version.world.slug", allow_null=True)

    class Meta:
        model = Episode
        exclude = ["loop", "version"]


class DossierSerializer(serializers.ModelSerializer[Dossier]):
    failure_image = ImageUrlField(source="failure_image_id", allow_null=True)

    class Meta:
        model = Dossier
        exclude = ["episode", "fingerprint"]


class EpisodeDetailSerializer(EpisodeSerializer):
    dossier = DossierSerializer()


class StepSerializer(serializers.ModelSerializer[Step]):
    class Meta:
        model = Step
        fields = ["seconds", "kind", "text"]


class EpisodeFilters(serializers.Serializer[Any]):
    campaign = key_field(source="loop")
    result = serializers.ChoiceField(Episode.Result.choices, required=False)


@extend_schema_view(list=extend_schema(parameters=[EpisodeFilters]))
class EpisodeViewSet(Catalogued):
    """Each is one fresh agent's try at one world."""

    queryset = Episode.objects.select_related("version__world").defer("version__files").order_by("pk")
    filters = EpisodeFilters

    def get_serializer_class(self) -> type[EpisodeSerializer]:
        return EpisodeDetailSerializer if self.action == "retrieve" else EpisodeSerializer

    @extend_schema(responses=StepSerializer(many=True))
    @action(detail=True)
    def transcript(self, request: Request, pk: str) -> Response:
        """With secrets masked. It grows while the agent works."""
        page = self.paginate_queryset(self.get_object().steps.all())
        return self.get_paginated_response(StepSerializer(page, many=True).data)
