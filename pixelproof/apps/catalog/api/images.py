from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from pixelproof.apps.catalog.models import StoredImage
from pixelproof.apps.catalog.services.images import shown_bytes


class ImageView(APIView):
    """An image, for a client with an organiser's token."""

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # a client may accept only images

    @extend_schema(responses={(200, "image/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, sha256: str) -> HttpResponse:
        image = get_object_or_404(StoredImage, pk=sha256)
        headers = {"Cache-Control": "private, max-age=3600"}
        return HttpResponse(shown_bytes(image), content_type=image.shown_type, headers=headers)
