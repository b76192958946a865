"""The API for adjudication."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console.api import MayAdjudicate, validated
from pixelproof.apps.jobs.api import asked, serializer_for
from pixelproof.apps.jobs.uploads import fetched
from review.adjudication import as_json, evidence, in_force, plans
from review.adjudication.errata import errata_of
from review.adjudication.errata_import import ErrataTable
from review.adjudication.errata_offers import offers_to
from review.adjudication.first_labels import label_agreed
from review.adjudication.params import ImportErrata
from review.adjudication.proposal import propose
from review.adjudication.queue import queue_of
from review.adjudication.rulings import Adjudicator
from review.models import Category, Study
from review.services.log import record_look
from review.views.adjudication import study_and_instance


def _text(help_text: str) -> serializers.CharField:
    return serializers.CharField(default="", allow_blank=True, help_text=help_text)


class _RulingSerializer(serializers.Serializer[Any]):
    ruling = serializers.ChoiceField(plans.RULINGS)
    category = _text(f"One of {', '.join(Category.values)}.")
    reason = _text("Public: the errata and releases show it.")
    note = _text("Private.")
    seen = serializers.CharField(
        required=False,
        allow_blank=True,
        help_text="The `revision` that you read. A stale one is refused with 409.",
    )


class InstanceRulingSerializer(_RulingSerializer):
    ruling = serializers.ChoiceField([*plans.RULINGS, plans.REWRITTEN])
    answer = _text("The right answer, with corrected or rewritten.")
    accepted = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="Further right answers."
    )
    question = _text("The new question, with rewritten.")
    options = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="With rewritten."
    )


class WorldRulingSerializer(_RulingSerializer):
    corrections = serializers.DictField(
        child=serializers.CharField(), default=dict, help_text="Recorded answer to right one, with corrected."
    )


class _QueueQuerySerializer(serializers.Serializer[Any]):
    ruled = serializers.BooleanField(default=False)


class FirstLabelsSerializer(serializers.Serializer[Any]):
    labelled = serializers.IntegerField()
    waiting = serializers.IntegerField(help_text="Still without a label.")


class AgreedView(APIView):
    permission_classes = [MayAdjudicate]

    @extend_schema(request=None, responses=FirstLabelsSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Gives each unlabelled instance the answer on which all its reviewers, and at least two, agree."""
        study = get_object_or_404(Study, slug=slug)
        return Response(label_agreed(study=study, actor=request.user.get_username())._asdict())


class QueueView(APIView):
    permission_classes = [MayAdjudicate]

    @extend_schema(
        operation_id="studies_adjudication_list",
        responses=OpenApiTypes.OBJECT,
        parameters=[
            OpenApiParameter("ruled", bool, description="Also list the cases that have a ruling."),
            OpenApiParameter("page", int),
        ],
    )
    def get(self, request: Request, slug: str) -> Response:
        """The cases that wait for a ruling."""
        study = get_object_or_404(Study, slug=slug)
        record_look(study=study, actor=request.user.get_username(), what="the adjudication queue")
        ruled = validated(_QueueQuerySerializer, request.query_params)["ruled"]
        found: Any = [case for case in queue_of(study) if ruled or case.waiting]
        pages = PageNumberPagination()
        page: Any = pages.paginate_queryset(found, request)
        return pages.get_paginated_response([as_json.case_json(case) for case in page])


class CaseView(APIView):
    permission_classes = [MayAdjudicate]

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str | None, pk: int) -> Response:
        """The instance with its reviews and the models' answers."""
        study, instance = study_and_instance(slug, pk)
        evidence.record_case_look(study=study, instance=instance, actor=request.user.get_username())
        return Response(as_json.evidence_json(study, instance))

    @extend_schema(request=InstanceRulingSerializer, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, slug: str | None, pk: int) -> Response:
        """Makes, changes or withdraws the ruling on the instance."""
        study, instance = study_and_instance(slug, pk)
        said = validated(InstanceRulingSerializer, request.data)
        seen = said.pop("seen", None)
        Adjudicator(request.user.get_username(), study).rule(
            instance,
            check=lambda: in_force.require_revision(seen, in_force.instance_revision(instance)),
            **said,
        )
        return Response(as_json.ruling_json(instance))


class WorldView(APIView):
    permission_classes = [MayAdjudicate]

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str | None, pk: int) -> Response:
        """The standing of the instance's world, what reviewers answered there, and the corrections proposed."""
        study, instance = study_and_instance(slug, pk)
        evidence.record_world_look(study=study, instance=instance, actor=request.user.get_username())
        entries = propose(study=study, instance=instance)
        return Response(as_json.proposal_json(evidence.world_standing(instance), entries))

    @extend_schema(request=WorldRulingSerializer, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, slug: str | None, pk: int) -> Response:
        """Makes, changes or withdraws the ruling on the instance's world."""
        study, instance = study_and_instance(slug, pk)
        said = validated(WorldRulingSerializer, request.data)
        seen = said.pop("seen", None)

        def check() -> None:
            in_force.require_revision(seen, in_force.world_revision(evidence.world_standing(instance)))

        standing = Adjudicator(request.user.get_username(), study).rule_world(instance, check=check, **said)
        return Response(as_json.standing_json(standing))


class ErrataView(APIView):
    permission_classes = [MayAdjudicate]
    parser_classes = [MultiPartParser]

    @extend_schema(responses=OpenApiTypes.OBJECT, parameters=[OpenApiParameter("page", int)])
    def get(self, request: Request, pk: int) -> Response:
        """Every instance of the dataset that a ruling has changed or dropped."""
        found: Any = errata_of(get_object_or_404(Dataset, pk=pk))
        pages = PageNumberPagination()
        page: Any = pages.paginate_queryset(found, request)
        return pages.get_paginated_response([vars(each) for each in page])

    @extend_schema(request=serializer_for(ImportErrata), responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, pk: int) -> Response:
        """Makes a ruling for each row of a table, or none if any row is wrong."""
        dataset = get_object_or_404(Dataset, pk=pk)
        with asked(request, ImportErrata) as sent, fetched(sent) as params:
            table = ErrataTable(dataset, params)
            done = table.preview() if params.dry_run else table.apply(request.user.get_username())
        return Response(done.as_json())


class OffersView(APIView):
    permission_classes = [MayAdjudicate]

    @extend_schema(responses=OpenApiTypes.OBJECT, parameters=[OpenApiParameter("page", int)])
    def get(self, request: Request, pk: int) -> Response:
        """Other datasets' rulings on the same questions. None of them applies here."""
        found: Any = offers_to(get_object_or_404(Dataset, pk=pk))
        pages = PageNumberPagination()
        page: Any = pages.paginate_queryset(found, request)
        return pages.get_paginated_response([each.as_json() for each in page])
