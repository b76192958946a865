from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers

from pixelproof.apps.catalog.api.base import Catalogued, ImageUrlField, key_field
from pixelproof.apps.catalog.models import World, WorldVersion
from pixelproof.apps.catalog.services.overview import worlds_overview


class WorldSerializer(serializers.ModelSerializer[World]):
    id = serializers.CharField(source="slug")
    digest = serializers.CharField()
    image_url = ImageUrlField(source="cover", allow_null=True)
    checks_passed = serializers.BooleanField(allow_null=True)
    replay_passed = serializers.BooleanField(allow_null=True, help_text="The latest replay on fresh scenes.")
    ever_failed_replay = serializers.BooleanField(
        help_text="Such a world is never hard, and `campaign study` skips it."
    )
    extent = serializers.CharField(allow_null=True)
    shape = serializers.CharField(allow_null=True)
    standing = serializers.CharField()

    class Meta:
        model = World
        fields = [
            *["id", "title", "campaign", "profile", "activevision_task", "digest", "image_url"],
            *["checks_passed", "replay_passed", "extent", "shape", "standing", "created_at"],
            "ever_failed_replay",
        ]


class WorldVersionSerializer(serializers.ModelSerializer[WorldVersion]):
    files = serializers.DictField(child=serializers.CharField())

    class Meta:
        model = WorldVersion
        fields = ["digest", "files", "created_at"]


class WorldDetailSerializer(WorldSerializer):
    versions = WorldVersionSerializer(many=True)

    class Meta(WorldSerializer.Meta):
        fields = [*WorldSerializer.Meta.fields, "versions"]


class WorldFilters(serializers.Serializer[Any]):
    campaign = key_field()
    profile = serializers.CharField(required=False)
    standing = serializers.CharField(required=False)
    checks_passed = serializers.BooleanField(required=False)
    replay_passed = serializers.BooleanField(required=False)


@extend_schema_view(list=extend_schema(parameters=[WorldFilters]))
class WorldViewSet(Catalogued):
    """Worlds, with the latest results of their current versions; null where there is none."""

    queryset = worlds_overview()
    lookup_field = "slug"
    lookup_value_regex = r"[\w.-]+"
    filters = WorldFilters

    def get_serializer_class(self) -> type[WorldSerializer]:
        return WorldDetailSerializer if self.action == "retrieve" else WorldSerializer
