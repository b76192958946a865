"""Splits, fine-tunes and transfer studies over HTTP."""

from dataclasses import asdict
from typing import Any

from django.http import FileResponse, HttpResponse, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from pixelproof.apps.console.api import AnyAccept
from pixelproof.apps.console.downloads import csv_download, download
from pixelproof.apps.finetunes.models import Finetune, Loss, Transfer
from pixelproof.apps.finetunes.params import NewFinetune, NewTransfer, SplitDataset
from pixelproof.apps.finetunes.services import finetunes, splits, tables, transfers, work
from pixelproof.apps.finetunes.services.report import report_of
from pixelproof.apps.jobs.api import JobSerializer, accepted, asked, queued, queues, serializer_for
from pixelproof.errors import ConflictError
from pixelproof.infrastructure.storage import store

_WORK = ["id", "name", "status", "error", "job", "dataset", "design", "recipe", "created_at", "finished_at"]


class FinetuneSerializer(serializers.ModelSerializer[Finetune]):
    status = serializers.CharField()
    dataset: Any = serializers.SlugRelatedField(slug_field="name", read_only=True, allow_null=True)
    evaluator: Any = serializers.SlugRelatedField(slug_field="name", read_only=True, allow_null=True)

    class Meta:
        model = Finetune
        fields = [*_WORK, "model", "transfer", "examples", "step", "steps", "machine", "evaluator"]


class LossSerializer(serializers.ModelSerializer[Loss]):
    class Meta:
        model = Loss
        fields = ["step", "train", "validation"]


class TransferSerializer(serializers.ModelSerializer[Transfer]):
    status = serializers.CharField()
    dataset = serializers.CharField(source="dataset.name")

    class Meta:
        model = Transfer
        fields = [*_WORK, "base_models", "finetunes"]


class SplitViewSet(viewsets.ViewSet):
    @queues(SplitDataset)
    def create(self, request: Request) -> Response:
        """Queues what `pixelproof split` does. The job's result has the zip's `download_url`."""
        return queued(request, SplitDataset)


class _WorkViewSet(viewsets.ReadOnlyModelViewSet[Any]):
    lookup_value_regex = r"\d{1,18}"

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def resume(self, request: Request, pk: str) -> Response:
        """Queues whatever is left to do. To stop, cancel the job."""
        return accepted(work.queue_rest(self.get_object()))


class FinetuneViewSet(_WorkViewSet):
    queryset = Finetune.objects.select_related("dataset", "evaluator", "job", "transfer__job")
    serializer_class = FinetuneSerializer

    @extend_schema(request=serializer_for(NewFinetune), responses={202: FinetuneSerializer})
    def create(self, request: Request) -> Response:
        """Queues a fine-tune on the training queue. The reply names its `job`."""
        with asked(request, NewFinetune) as params:
            work.queue_rest(finetune := finetunes.open_finetune(params), setup=params.setup)
        return Response(self.get_serializer(finetune).data, status=202)

    @extend_schema(responses=LossSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def losses(self, request: Request, pk: str) -> Response:
        return Response(self.get_object().losses.values(*LossSerializer.Meta.fields))

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(detail=True, content_negotiation_class=AnyAccept)
    def adapter(self, request: Request, pk: str) -> FileResponse:
        """The PEFT adapter's folder."""
        finetune = self.get_object()
        if not (finetune.adapter and store.exists(finetune.adapter)):
            raise ConflictError(f"The store has no adapter of {finetune}, which is {finetune.status}.")
        name = f"{finetune.name.replace('/', '-')}-adapter.zip"
        return FileResponse(store.open(finetune.adapter), as_attachment=True, filename=name)

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    @action(detail=True, content_negotiation_class=AnyAccept)
    def split(self, request: Request, pk: str) -> StreamingHttpResponse:
        """The side on which each instance lies."""
        return csv_download("split.csv", splits.member_rows(self.get_object()))


class TransferViewSet(_WorkViewSet):
    queryset = Transfer.objects.select_related("dataset", "job").prefetch_related("finetunes")
    serializer_class = TransferSerializer

    @extend_schema(request=serializer_for(NewTransfer), responses={202: TransferSerializer})
    def create(self, request: Request) -> Response:
        """Queues a whole study on the training queue. The reply names its `job`."""
        with asked(request, NewTransfer) as params:
            work.queue_rest(transfer := transfers.open_transfer(params), setup=params.setup)
        return Response(self.get_serializer(transfer).data, status=202)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def report(self, request: Request, pk: str) -> Response:
        """The `rows` and `notes` that `pixelproof transfer --json` prints."""
        return Response(asdict(report_of(self.get_object())))

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    @action(detail=True, content_negotiation_class=AnyAccept)
    def csv(self, request: Request, pk: str) -> StreamingHttpResponse:
        return csv_download("transfer.csv", tables.csv_rows(report_of(self.get_object())))

    @extend_schema(responses={(200, "application/x-tex"): OpenApiTypes.STR})
    @action(detail=True, content_negotiation_class=AnyAccept)
    def latex(self, request: Request, pk: str) -> HttpResponse:
        return download(
            "transfer.tex", tables.latex(report_of(self.get_object())), "application/x-tex; charset=utf-8"
        )
