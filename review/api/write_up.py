"""The organiser's API for the write-up and the accuracy table."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console.api import AnyAccept, validated
from pixelproof.apps.console.downloads import download
from pixelproof.infrastructure.moments import one_moment
from review.models import Study
from review.write_up.accuracy_table import FILE_TYPES, AccuracyTable
from review.write_up.bundle import WriteUp
from review.write_up.valid_share import DEFAULT_POINTS


class NameOptions(serializers.Serializer[Any]):
    """For the API and the page alike."""

    names = serializers.BooleanField(default=False, help_text="Real names in place of R1, R2 and so on.")
    pseudonyms = serializers.BooleanField(
        default=None, allow_null=True, help_text="The default. False is the same as `names`."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        pseudonyms = attrs.pop("pseudonyms")
        if pseudonyms and attrs["names"]:
            raise serializers.ValidationError("Ask for names or for pseudonyms, not both.")
        return attrs | {"names": attrs["names"] or pseudonyms is False}


class WriteUpOptions(NameOptions):
    precision = serializers.FloatField(
        source="points", default=DEFAULT_POINTS, help_text="The wanted half-width, in percentage points."
    )


class WriteUpView(APIView):
    @extend_schema(parameters=[WriteUpOptions], responses=OpenApiTypes.OBJECT)
    @one_moment()
    def get(self, request: Request, slug: str) -> Response:
        """The valid share, the reviews that a precision needs, and the methods paragraph."""
        return Response(_write_up(request, slug).as_json())


class WriteUpZipView(APIView):
    content_negotiation_class = AnyAccept

    @extend_schema(parameters=[WriteUpOptions], responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @one_moment()
    def get(self, request: Request, slug: str) -> HttpResponse:
        """The tables and methods as LaTeX and Markdown, and the charts as SVG."""
        made = _write_up(request, slug)
        return download(made.filename, made.as_zip(), "application/zip")


class AccuracyTableOptions(serializers.Serializer[Any]):
    dataset = serializers.SlugRelatedField(slug_field="name", queryset=Dataset.objects.all())
    by = serializers.CharField(default="task", help_text="Or whatever else a model report can be grouped by.")
    file = serializers.ChoiceField(list(FILE_TYPES), required=False, help_text="A file in place of JSON.")


class AccuracyTableView(APIView):
    content_negotiation_class = AnyAccept

    @extend_schema(parameters=[AccuracyTableOptions], responses=OpenApiTypes.OBJECT)
    @one_moment()
    def get(self, request: Request) -> HttpResponse:
        """Accuracy by task for people, each model and chance. The reply is `pixelproof accuracy-table --json`."""
        given = validated(AccuracyTableOptions, request.query_params)
        table = AccuracyTable(given["dataset"], actor=request.user.get_username(), by=given["by"])
        return table_download(table, given["file"]) if "file" in given else Response(table.as_json())


def table_download(table: AccuracyTable, suffix: str) -> HttpResponse:
    return download(f"accuracy-table.{suffix}", table.file(suffix), f"{FILE_TYPES[suffix]}; charset=utf-8")


def _write_up(request: Request, slug: str) -> WriteUp:
    options = validated(WriteUpOptions, request.query_params)
    study = get_object_or_404(Study, slug=slug)
    return WriteUp(study, actor=request.user.get_username(), **options)
