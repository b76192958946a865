"""Restylings over HTTP. Restyled images come as an upload, and never as a path on the server."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from pixelproof.apps.console.api import validated
from pixelproof.apps.jobs.api import JobSerializer, accepted
from pixelproof.apps.restyling import queueing, restyling
from pixelproof.apps.restyling.drafts import Scope


def _text(help_text: str | None = None) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, help_text=help_text)


def _number(help_text: str) -> serializers.FloatField:
    return serializers.FloatField(required=False, help_text=help_text)


class _ScopeSerializer(serializers.Serializer[Any]):
    dataset = serializers.CharField(help_text="The name of the drafts' dataset.")
    into = _text("Default: DATASET-restyled.")
    tasks = serializers.ListField(child=serializers.CharField(), default=list)
    ids = serializers.ListField(child=serializers.CharField(), default=list)
    dry_run = serializers.BooleanField(default=False)


class RestyleUploadSerializer(_ScopeSerializer):
    file = serializers.FileField(help_text="A zip of images, each named after its draft's id or image hash.")


class RestyleSerializer(_ScopeSerializer):
    model = serializers.CharField()
    base_url = _text("Default: OpenAI's own.")
    api_key_env = _text("The worker's environment variable that holds the key.")
    prompts = serializers.DictField(child=serializers.CharField(), required=False, help_text="By task.")
    prompt = _text("For the other tasks, in place of the built-in prompts.")
    size = _text()
    quality = _text()
    take = serializers.IntegerField(required=False)
    image_price = _number("US dollars for an image.")
    input_price = _number("US dollars for a million tokens.")
    output_price = _number("US dollars for a million tokens.")
    cost_cap = _number("US dollars.")
    concurrency = serializers.IntegerField(required=False)
    timeout = _number("Seconds for one call.")


class RestyleViewSet(viewsets.ViewSet):
    @extend_schema(request=RestyleSerializer, responses={200: OpenApiTypes.OBJECT, 202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Queues a restyling by an image-edit model. A dry run is answered at once."""
        given = validated(RestyleSerializer, request.data)
        order = queueing.order_of(**given)
        if given["dry_run"]:
            return Response(restyling.dry_run(order=order).as_json())
        return accepted(queueing.queue_restyle(order=order))

    @extend_schema(request=RestyleUploadSerializer, responses={202: JobSerializer})
    @action(detail=False, methods=["post"], parser_classes=[MultiPartParser])
    def upload(self, request: Request) -> Response:
        """Queues the intake of images that were restyled elsewhere."""
        given = validated(RestyleUploadSerializer, request.data)
        file, dry_run = given.pop("file"), given.pop("dry_run")
        return accepted(queueing.queue_upload(scope=Scope(**given), file=file, dry_run=dry_run))
