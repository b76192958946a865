"""Releases and restylings over HTTP. Restyled images come as an upload, and never as a path on the server."""

from typing import Any

from django.http import FileResponse
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from pixelproof.apps.catalog.services.datasets import get_dataset
from pixelproof.apps.console.api import AnyAccept, validated
from pixelproof.apps.jobs.api import JobSerializer, accepted
from pixelproof.apps.releases.models import Release
from pixelproof.apps.releases.services import queueing, releasing, restyling
from pixelproof.apps.releases.services.drafts import Scope
from pixelproof.formats.release.facts import Edition


def _text(help_text: str | None = None) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, help_text=help_text)


def _number(help_text: str) -> serializers.FloatField:
    return serializers.FloatField(required=False, help_text=help_text)


class ReleaseSerializer(serializers.ModelSerializer[Release]):
    dataset = serializers.CharField(source="dataset.name")
    download_url = serializers.CharField()

    class Meta:
        model = Release
        fields = "__all__"


class EditionSerializer(serializers.Serializer[Any]):
    dataset = serializers.CharField(help_text="The dataset's name.")
    version = serializers.CharField()
    description = _text()
    creator = _text()
    url = _text()
    published = _text("YYYY-MM-DD")
    licence = _text("Added to the dataset's own.")
    credit = _text("Added to the dataset's own.")
    not_for_training = serializers.BooleanField(default=False)
    reviewed_only = serializers.BooleanField(
        default=False, help_text="Only instances that a person has judged."
    )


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


class ReleaseViewSet(viewsets.ReadOnlyModelViewSet[Release]):
    queryset = Release.objects.select_related("dataset")
    serializer_class = ReleaseSerializer

    @extend_schema(request=EditionSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Queues a release. The job's result is what `pixelproof release --json` prints."""
        given = validated(EditionSerializer, request.data)
        dataset, actor = get_dataset(name=given.pop("dataset")), request.user.get_username()
        return accepted(queueing.queue_release(dataset=dataset, edition=Edition(**given), actor=actor))

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(detail=True, content_negotiation_class=AnyAccept)
    def download(self, request: Request, pk: str) -> FileResponse:
        """The release as it was frozen."""
        release = self.get_object()
        releasing.record_fetch(release=release, actor=request.user.get_username())
        name = f"{slugify(release.dataset.name)[:100] or 'dataset'}-{release.version}.zip"
        headers = {"Cache-Control": "no-store"}
        return FileResponse(releasing.open_zip(release), as_attachment=True, filename=name, headers=headers)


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
