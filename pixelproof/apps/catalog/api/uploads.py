"""Imports and exports. An import takes an uploaded file, and never a path on the server."""

from typing import Any

from django.http import FileResponse, Http404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.params import Export
from pixelproof.apps.catalog.services import upload_jobs
from pixelproof.apps.console.api import validated
from pixelproof.apps.jobs import uploads
from pixelproof.apps.jobs.api import JobSerializer, accepted, queued, queues
from pixelproof.errors import InputError
from pixelproof.formats.reading.columns import parse_mapping
from pixelproof.formats.reading.settings import FAULTY
from pixelproof.formats.records import Terms


class ImportSerializer(serializers.Serializer[None]):
    file = serializers.FileField(help_text="A zip, or a table that holds its images.")
    name = serializers.CharField(max_length=200, help_text="The dataset to make or add to.")
    map = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="Each is FIELD=COLUMN."
    )
    licence = serializers.CharField(default="", allow_blank=True)
    credit = serializers.CharField(default="", allow_blank=True)
    not_for_training = serializers.BooleanField(default=False)
    dry_run = serializers.BooleanField(default=False)
    split = serializers.CharField(default="", allow_blank=True, help_text="Read only this split.")
    image_root = serializers.CharField(default="", allow_blank=True, help_text="A folder within the zip.")
    encoding = serializers.CharField(default="", allow_blank=True, help_text="Guessed, if it is left out.")
    faulty = serializers.ChoiceField(
        FAULTY, default="", allow_blank=True, help_text="Without it, a defective row blocks the import."
    )
    metric = serializers.ChoiceField(Dataset.Metric.choices, default="", allow_blank=True)
    only_new = serializers.BooleanField(default=False, help_text="Refuse to add to a dataset that exists.")


class ImportView(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=ImportSerializer, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Queues an import. The job's result is what `pixelproof import --json` prints."""
        asked = validated(ImportSerializer, request.data)
        token = uploads.receive(file=asked["file"])
        try:
            job = upload_jobs.queue_import(
                token=token,
                name=asked["name"],
                mapping=parse_mapping(asked["map"]),
                terms=Terms(asked["licence"], asked["credit"], asked["not_for_training"]),
                dry_run=asked["dry_run"],
                may_retry=False,
                reading={name: asked[name] for name in ("split", "encoding", "faulty")}
                | {"image_folder": asked["image_root"]},
                metric=asked["metric"],
                may_add=not asked["only_new"],
            )
        except InputError:
            uploads.discard(token)
            raise
        return accepted(job)


class ExportView(APIView):
    @queues(Export)
    def post(self, request: Request) -> Response:
        """Queues an export. The job's result holds the `download_url` of its zip."""
        return queued(request, Export)


class DownloadView(APIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # a client may accept only a zip

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, token: str) -> FileResponse:
        """A finished export."""
        try:
            name, file = uploads.name_of(token), uploads.open_file(token)
        except InputError:
            raise Http404(f"There is no such export. One is kept for {uploads.KEPT_HOURS} hours.") from None
        return FileResponse(file, as_attachment=True, filename=name, headers={"Cache-Control": "no-store"})
