"""Imports and exports. An import takes an uploaded file, and never a path on the server."""

from typing import Any

from django.http import FileResponse, Http404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from pixelproof.apps.catalog.params import Export, Import
from pixelproof.apps.jobs import uploads
from pixelproof.apps.jobs.api import queued, queues
from pixelproof.errors import InputError


class ImportView(APIView):
    parser_classes = [MultiPartParser]

    @queues(Import)
    def post(self, request: Request) -> Response:
        """Queues an import. The job's result is what `pixelproof import --json` prints."""
        return queued(request, Import)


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
