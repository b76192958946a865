"""The organiser's API for studies."""

from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from pixelproof.apps.console.api import AnyAccept, validated
from pixelproof.apps.jobs.api import asked, serializer_for
from pixelproof.apps.jobs.uploads import fetched
from pixelproof.formats.ratings.params import ReadRatings
from pixelproof.infrastructure.moments import one_moment
from review.api import study_serializers as shapes
from review.models import Study
from review.reports.account import Account
from review.reports.output import report_json
from review.reports.progress import progress
from review.reports.report import StudyReport
from review.services import log, outside_ratings, reviewers, studies
from review.study_params import NewStudy
from review.views.reports import stream_csv

_PSEUDONYMS = OpenApiParameter("pseudonyms", bool, description="R1, R2 and so on in place of names.")


class StudyViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet[Study]):
    queryset = Study.objects.select_related("dataset").prefetch_related("reviewers")
    serializer_class = shapes.StudySerializer
    lookup_field = "slug"
    lookup_value_regex = r"[-\w]+"

    @extend_schema(request=serializer_for(NewStudy), responses={201: shapes.StudySerializer})
    def create(self, request: Request) -> Response:
        with asked(request, NewStudy) as params:
            study = studies.create_study(params, actor=self.actor)
        return Response(self.get_serializer(study).data, status=201)

    @extend_schema(request=shapes.StudyChangeSerializer)
    def partial_update(self, request: Request, slug: str) -> Response:
        """Changes the settings that do not define the sample, or pauses, closes or reopens the study."""
        study, changes = self.get_object(), validated(shapes.StudyChangeSerializer, request.data)
        status = changes.pop("status", study.status)
        if study.status == Study.Status.CLOSED:  # it must reopen before its settings can change
            studies.set_status(study=study, status=status, actor=self.actor)
        studies.update_study(study=study, actor=self.actor, **changes)
        studies.set_status(study=study, status=status, actor=self.actor)
        return Response(self.get_serializer(study).data)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def progress(self, request: Request, slug: str) -> Response:
        return Response(progress(self.get_object()).as_json())

    @extend_schema(responses=OpenApiTypes.OBJECT, parameters=[_PSEUDONYMS])
    @action(detail=True)
    def report(self, request: Request, slug: str) -> Response:
        study, pseudonyms = self.get_object(), self.pseudonyms
        log.record_look(study=study, actor=self.actor, what="the report")
        with one_moment():
            return Response(report_json(StudyReport(Account(study, pseudonyms=pseudonyms))))

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR}, parameters=[_PSEUDONYMS])
    @action(detail=True, url_path=r"csv/(?P<name>\w+)", content_negotiation_class=AnyAccept)
    def csv(self, request: Request, slug: str, name: str) -> StreamingHttpResponse:
        """The name is reviews, items, agreement or activity."""
        return stream_csv(self.get_object(), name, actor=self.actor, pseudonyms=self.pseudonyms)

    @extend_schema(request=shapes.ReviewerActionSerializer, responses=shapes.ReviewerSerializer)
    @action(detail=True, methods=["post"])
    def reviewers(self, request: Request, slug: str) -> Response:
        """Adds, renames, dismisses or excludes a reviewer, or revokes or renews their link."""
        body = validated(shapes.ReviewerActionSerializer, request.data)
        reviewer = reviewers.manage(study=self.get_object(), actor=self.actor, **body)
        return Response(shapes.ReviewerSerializer(reviewer, context={"request": request}).data)

    @extend_schema(request=serializer_for(ReadRatings), responses=OpenApiTypes.OBJECT)
    @action(detail=True, methods=["post"], parser_classes=[MultiPartParser])
    def ratings(self, request: Request, slug: str) -> Response:
        """Imports ratings that were collected elsewhere."""
        study = self.get_object()
        with asked(request, ReadRatings) as sent, fetched(sent) as params:
            return Response(
                outside_ratings.import_file(study=study, params=params, actor=self.actor).as_json()
            )

    @extend_schema(responses=shapes.LogEntrySerializer(many=True))
    @action(detail=True)
    def log(self, request: Request, slug: str) -> Response:
        entries: Any = self.get_object().log.all()
        page = self.paginate_queryset(entries)
        return self.get_paginated_response(shapes.LogEntrySerializer(page, many=True).data)

    @property
    def actor(self) -> str:
        return self.request.user.get_username()

    @property
    def pseudonyms(self) -> bool:
        return shapes.wants_pseudonyms(self.request.query_params)
