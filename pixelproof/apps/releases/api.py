"""Releases over HTTP."""

from typing import Any

from django.http import FileResponse
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from pixelproof.apps.catalog.services.datasets import get_dataset
from pixelproof.apps.console.api import AnyAccept, validated
from pixelproof.apps.jobs.api import JobSerializer, accepted
from pixelproof.apps.releases.models import Release
from pixelproof.apps.releases.services import queueing, releasing
from pixelproof.formats.release.facts import Edition


def _text(help_text: str | None = None) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, help_text=help_text)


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
