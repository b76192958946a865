"""Restyling in the admin and the API. Restyled images come as an upload, and never as a path on the server."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console.access import organiser_page
from pixelproof.apps.jobs.api import JobSerializer, accepted, asked, queued, queues, serializer_for
from pixelproof.apps.jobs.forms import job_page
from pixelproof.apps.jobs.queue import submit
from pixelproof.apps.restyling.params import AddRestyled, Restyle
from pixelproof.apps.restyling.restyling import dry_run


@organiser_page
def restyle(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)
    title = f"Restyle {dataset}"
    return job_page(request, Restyle, "restyling/restyle.html", dataset=dataset, preview=dry_run, title=title)


@organiser_page
def upload(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)
    title = f"Add restyled images of {dataset}"
    return job_page(request, AddRestyled, "restyling/upload.html", dataset=dataset, title=title)


class RestyleViewSet(viewsets.ViewSet):
    @extend_schema(request=serializer_for(Restyle), responses={200: OpenApiTypes.OBJECT, 202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Queues a restyling by an image-edit model. A dry run is answered at once."""
        with asked(request, Restyle) as params:
            if params.dry_run:
                return Response(dry_run(params).as_json())
            return accepted(submit(params, actor=request.user.get_username()))

    @queues(AddRestyled)
    @action(detail=False, methods=["post"], parser_classes=[MultiPartParser])
    def upload(self, request: Request) -> Response:
        """Queues the intake of images that were restyled elsewhere."""
        return queued(request, AddRestyled)
