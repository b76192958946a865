from typing import Any

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, parsers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from pixelproof.apps.catalog.services.datasets import outside_hidden
from pixelproof.apps.console.api import validated
from pixelproof.apps.evaluations import models, serializers
from pixelproof.apps.evaluations.params import (
    Averaged,
    DeletePredictions,
    Evaluate,
    ImportPredictions,
    ScoreAgain,
)
from pixelproof.apps.evaluations.services import work
from pixelproof.apps.evaluations.services.comparison import compare_labels
from pixelproof.apps.evaluations.services.evaluators import save_evaluator
from pixelproof.apps.evaluations.services.leaderboard import GROUPINGS
from pixelproof.apps.evaluations.services.report import model_report
from pixelproof.apps.evaluations.services.work import delete_predictions
from pixelproof.apps.jobs.api import asked, queued, queues, serializer_for


class EvaluatorViewSet(
    mixins.CreateModelMixin, mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet[models.Evaluator]
):
    queryset = models.Evaluator.objects.all()
    serializer_class = serializers.EvaluatorSerializer
    http_method_names = ["get", "post", "patch", "head", "options"]

    def perform_create(self, serializer: BaseSerializer[Any]) -> None:
        evaluator = serializer.instance or models.Evaluator()
        serializer.instance = save_evaluator(evaluator=evaluator, settings=serializer.validated_data)

    perform_update = perform_create


@extend_schema_view(list=extend_schema(parameters=[serializers.ResponseFilterSerializer]))
class ResponseViewSet(viewsets.ReadOnlyModelViewSet[models.Response]):
    queryset = models.Response.objects.select_related("evaluator", "instance").order_by("pk")
    serializer_class = serializers.ResponseSerializer

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        rows = outside_hidden(queryset, "instance__dataset")
        return rows.filter(**validated(serializers.ResponseFilterSerializer, self.request.query_params))


class EvaluationViewSet(viewsets.ViewSet):
    @queues(Evaluate)
    def create(self, request: Request) -> Response:
        """Queues evaluators on a dataset, or on the five fixed instances of each world."""
        return queued(request, Evaluate)

    @extend_schema(request=serializer_for(Evaluate), responses=serializers.DryRunSerializer(many=True))
    @action(detail=False, methods=["post"], url_path="dry-run")
    def dry_run(self, request: Request) -> Response:
        """Counts the calls that the same request would make."""
        with asked(request, Evaluate) as params:
            counts = work.count_calls(params, work.evaluators_of(params))
        return Response(serializers.DryRunSerializer(counts, many=True).data)

    @queues(ImportPredictions)
    @action(detail=False, methods=["post"], url_path="import", parser_classes=[parsers.MultiPartParser])
    def import_predictions(self, request: Request) -> Response:
        """Queues the import of predictions made elsewhere."""
        return queued(request, ImportPredictions)

    @extend_schema(request=serializer_for(DeletePredictions), responses=OpenApiTypes.OBJECT)
    @action(detail=False, methods=["post"], url_path="delete")
    def delete_predictions(self, request: Request) -> Response:
        """Deletes one model's responses to a dataset."""
        with asked(request, DeletePredictions) as params:
            return Response(vars(delete_predictions(params)))

    @queues(ScoreAgain)
    @action(detail=False, methods=["post"])
    def rescore(self, request: Request) -> Response:
        """Queues scoring the stored replies again."""
        return queued(request, ScoreAgain)

    @extend_schema(parameters=[serializers.ReportQuerySerializer], responses=OpenApiTypes.OBJECT)
    @action(detail=False)
    def report(self, request: Request) -> Response:
        """Accuracy and the hard rule, as `pixelproof predictions report --json` prints them."""
        query = validated(serializers.ReportQuerySerializer, request.query_params)
        report = model_report(
            dataset=query["dataset"],
            actor=request.user.get_username(),
            groupings=query.get("by") or list(GROUPINGS),
            panel=query.get("panel") or None,
            headline=Averaged.of(query).headline(),
        )
        return Response(report.as_json())

    @extend_schema(parameters=[serializers.ComparisonQuerySerializer], responses=OpenApiTypes.OBJECT)
    @action(detail=False)
    def compare(self, request: Request) -> Response:
        """The leaderboard before and after rulings, as `pixelproof predictions compare --json` prints it."""
        query = validated(serializers.ComparisonQuerySerializer, request.query_params)
        return Response(compare_labels(**query, actor=request.user.get_username()).as_json())
