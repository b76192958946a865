"""What check runs, replays and patterns share."""

from typing import Any

from rest_framework import serializers

from pixelproof.apps.catalog.api.base import ImageUrlField, key_field
from pixelproof.apps.catalog.models import Failure

RUN_FIELDS = ["id", "world", "digest", "isolation", "libraries", "created_at"]


class RunSerializer(serializers.ModelSerializer[Any]):
    world = serializers.CharField(source="version.world.slug")
    digest = serializers.CharField(source="version.digest")


class RunFilters(serializers.Serializer[Any]):
    world = serializers.CharField(required=False, source="version__world__slug")
    campaign = key_field(source="version__world__campaign")


class OutcomeFilters(RunFilters):
    passed = serializers.BooleanField(required=False)


class FailureSerializer(serializers.ModelSerializer[Failure]):
    check = serializers.CharField(source="check_name")
    image_url = ImageUrlField(source="image_id", allow_null=True)

    class Meta:
        model = Failure
        fields = ["check", "message", "seed", "image_url", "forward", "inverse", "traceback", "instance"]
