"""Releases over HTTP."""

from django.http import StreamingHttpResponse
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from pixelproof.apps.console.api import AnyAccept
from pixelproof.apps.console.downloads import streamed_download
from pixelproof.apps.jobs.api import queued, queues
from pixelproof.apps.releases.models import Release
from pixelproof.apps.releases.services import releasing
from pixelproof.formats.release.edition import Freeze


class ReleaseSerializer(serializers.ModelSerializer[Release]):
    dataset = serializers.CharField(source="dataset.name")
    download_url = serializers.CharField()

    class Meta:
        model = Release
        fields = "__all__"


class ReleaseViewSet(viewsets.ReadOnlyModelViewSet[Release]):
    queryset = Release.objects.select_related("dataset")
    serializer_class = ReleaseSerializer

    @queues(Freeze)
    def create(self, request: Request) -> Response:
        """Queues a release. The job's result is what `pixelproof release --json` prints."""
        return queued(request, Freeze)

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(detail=True, content_negotiation_class=AnyAccept)
    def download(self, request: Request, pk: str) -> StreamingHttpResponse:
        """The release as it was frozen."""
        release = self.get_object()
        releasing.record_fetch(release=release, actor=request.user.get_username())
        name = f"{slugify(release.dataset.name)[:100] or 'dataset'}-{release.version}.zip"
        return streamed_download(name, releasing.as_zip(release), "application/zip")
