"""The organiser's API for the label audit and the suspects."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console.api import validated
from review.audit.auditing import audit_dataset, audit_json
from review.suspects.listing import EVIDENCE, Filters, look_at_suspects


class AuditRequestSerializer(serializers.Serializer[Any]):
    dataset = serializers.SlugRelatedField(slug_field="name", queryset=Dataset.objects.all())


class AuditView(APIView):
    @extend_schema(request=AuditRequestSerializer, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request) -> Response:
        """Audits a dataset's labels and records each world's status. The reply is `pixelproof audit --json`."""
        dataset = validated(AuditRequestSerializer, request.data)["dataset"]
        return Response(
            audit_json(dataset, audit_dataset(dataset=dataset, actor=request.user.get_username()))
        )


class SuspectsRequestSerializer(AuditRequestSerializer):
    top = serializers.IntegerField(
        min_value=1, required=False, help_text="Without it, every instance is listed."
    )
    task = serializers.CharField(required=False)
    evidence = serializers.ChoiceField(list(EVIDENCE), required=False)
    reviewed = serializers.BooleanField(allow_null=True, default=None)
    min_probability = serializers.FloatField(min_value=0, max_value=1, required=False)


class SuspectsView(APIView):
    @extend_schema(parameters=[SuspectsRequestSerializer], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """A dataset's instances, the likeliest fault first. The reply is `pixelproof suspects --json`."""
        given = dict(validated(SuspectsRequestSerializer, request.query_params))
        dataset, top = given.pop("dataset"), given.pop("top", None)
        suspects = look_at_suspects(dataset=dataset, actor=request.user.get_username())
        return Response(suspects.as_json(suspects.listed(Filters(**given), top)))
