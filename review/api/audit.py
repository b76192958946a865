"""The organiser's API for the label audit."""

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
