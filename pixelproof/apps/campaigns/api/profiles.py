from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from pixelproof.apps.campaigns.services.profiles import add_profile, every_profile


class ProfileSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    title = serializers.CharField(required=False)
    instructions = serializers.CharField()
    questions = serializers.ListField(child=serializers.CharField(), required=False)
    avoid = serializers.ListField(child=serializers.CharField(), required=False)
    example_worlds = serializers.ListField(child=serializers.CharField(), required=False)


class ProfileViewSet(viewsets.ViewSet):
    @extend_schema(responses=ProfileSerializer(many=True))
    def list(self, request: Request) -> Response:
        """The built-in profiles, and your own."""
        return Response([asdict(profile) for profile in every_profile()])

    @extend_schema(request=ProfileSerializer, responses={201: ProfileSerializer})
    def create(self, request: Request) -> Response:
        """Adds one, which a campaign can then name."""
        return Response(asdict(add_profile(values=request.data)), status=201)
