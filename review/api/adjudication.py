"""The API for adjudication."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from pixelproof.apps.console.api import MayAdjudicate, validated
from review.adjudication import as_json, evidence, rulings
from review.adjudication.proposal import propose
from review.adjudication.queue import cases
from review.models import Study
from review.services.log import record_look
from review.views.adjudication import study_and_instance


class _RulingSerializer(serializers.Serializer[Any]):
    ruling = serializers.ChoiceField(rulings.RULINGS)
    note = serializers.CharField(default="", allow_blank=True)


class InstanceRulingSerializer(_RulingSerializer):
    answer = serializers.CharField(default="", allow_blank=True, help_text="The right one, with corrected.")


class WorldRulingSerializer(_RulingSerializer):
    corrections = serializers.DictField(
        child=serializers.CharField(), default=dict, help_text="Recorded answer to right one, with corrected."
    )


class QueueView(APIView):
    permission_classes = [MayAdjudicate]

    @extend_schema(
        operation_id="studies_adjudication_list",
        responses=OpenApiTypes.OBJECT,
        parameters=[
            OpenApiParameter("ruled", bool, description="Also the cases that have a ruling."),
            OpenApiParameter("page", int),
        ],
    )
    def get(self, request: Request, slug: str) -> Response:
        """The cases that wait for a ruling."""
        study = get_object_or_404(Study, slug=slug)
        record_look(study=study, actor=request.user.get_username(), what="the adjudication queue")
        ruled = request.query_params.get("ruled", "false").lower() not in ("false", "0")
        found: Any = [case for case in cases(study) if ruled or case.waiting]
        pages = PageNumberPagination()
        page: Any = pages.paginate_queryset(found, request)
        return pages.get_paginated_response([as_json.case_json(case) for case in page])


class CaseView(APIView):
    permission_classes = [MayAdjudicate]

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """The instance with its reviews and the models' answers."""
        study, instance = study_and_instance(slug, pk)
        record_look(study=study, actor=request.user.get_username(), what=f"the case {instance.key}")
        return Response(as_json.evidence_json(study, instance))

    @extend_schema(request=InstanceRulingSerializer, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Makes, changes or withdraws the ruling on the instance."""
        study, instance = study_and_instance(slug, pk)
        said = validated(InstanceRulingSerializer, request.data)
        rulings.rule_instance(study=study, instance=instance, actor=request.user.get_username(), **said)
        return Response(as_json.ruling_json(instance))


class WorldView(APIView):
    permission_classes = [MayAdjudicate]

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """The standing of the instance's world, what reviewers answered there, and the corrections proposed."""
        study, instance = study_and_instance(slug, pk)
        record_look(study=study, actor=request.user.get_username(), what=f"the answers to {instance.task}")
        entries = propose(study=study, instance=instance)
        return Response(as_json.proposal_json(evidence.world_standing(instance), entries))

    @extend_schema(request=WorldRulingSerializer, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Makes, changes or withdraws the ruling on the instance's world."""
        study, instance = study_and_instance(slug, pk)
        said = validated(WorldRulingSerializer, request.data)
        standing = rulings.rule_world(
            study=study, instance=instance, actor=request.user.get_username(), **said
        )
        return Response(as_json.standing_json(standing))
