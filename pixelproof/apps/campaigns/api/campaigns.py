"""The catalogue's campaigns, with all that can be done to those that an agent runs."""

from typing import IO, Any

from django.core.files.base import ContentFile
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.parsers import BaseParser
from rest_framework.request import Request
from rest_framework.response import Response

from pixelproof.agents.toml_config import read_toml
from pixelproof.apps.campaigns.api import serializers
from pixelproof.apps.campaigns.models import Loop
from pixelproof.apps.campaigns.params import CampaignStudy
from pixelproof.apps.campaigns.services import briefing, reports, running, setup
from pixelproof.apps.campaigns.services.profiles import spec_of
from pixelproof.apps.campaigns.services.status import Status
from pixelproof.apps.catalog.api import campaigns as catalogue
from pixelproof.apps.console.api import AnyAccept, validated
from pixelproof.apps.console.downloads import csv_download
from pixelproof.apps.console.uploads import as_path
from pixelproof.apps.jobs.api import queued, queues

_STATUS = serializers.CampaignStatusSerializer
_MOST_BYTES = 2**21


class TomlParser(BaseParser):
    media_type = "application/toml"

    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> dict[str, Any]:
        with as_path(ContentFile(stream.read(_MOST_BYTES), name="campaign.toml")) as path:
            return read_toml(path)


class CampaignViewSet(catalogue.CampaignViewSet):
    """Collections of worlds with one origin."""

    parser_classes = [*catalogue.CampaignViewSet.parser_classes, TomlParser]

    @extend_schema(request=serializers.CampaignSettingsSerializer, responses={202: _STATUS})
    def create(self, request: Request) -> Response:
        """Starts a campaign on the workers, or resumes the one of this name."""
        return _status(running.start(spec=spec_of(request.data)), 202)

    @extend_schema(request=serializers.CampaignSettingsSerializer, responses=OpenApiTypes.OBJECT)
    @action(detail=False, methods=["post"])
    def preview(self, request: Request) -> Response:
        """What `pixelproof campaign preview --json` prints. No agent is run and no model is called."""
        checked = setup.check(spec=spec_of(request.data))
        return Response(briefing.preview(setup=checked, actor=request.user.get_username()).as_json())

    @extend_schema(responses=_STATUS)
    @action(detail=True)
    def status(self, request: Request, pk: str) -> Response:
        """Where the campaign's agent stands."""
        return _status(self._loop())

    @extend_schema(request=serializers.StopSerializer, responses=_STATUS)
    @action(detail=True, methods=["post"])
    def stop(self, request: Request, pk: str) -> Response:
        """Its state is `stopping` until its runner has obeyed."""
        return _status(running.stop(loop=self._loop(), **validated(serializers.StopSerializer, request.data)))

    @extend_schema(request=serializers.LimitsSerializer, responses={202: _STATUS})
    @action(detail=True, methods=["post"])
    def resume(self, request: Request, pk: str) -> Response:
        """With new limits, if any are given."""
        limits = validated(serializers.LimitsSerializer, request.data)
        return _status(running.resume(loop=self._loop(), limits=limits), 202)

    @extend_schema(parameters=[serializers.ComparisonFilters], responses=OpenApiTypes.OBJECT)
    @action(detail=False)
    def report(self, request: Request) -> Response:
        """What `pixelproof campaign report --json` prints."""
        return Response(_compare(request).as_json())

    @extend_schema(
        parameters=[serializers.ComparisonFilters], responses={(200, "text/csv"): OpenApiTypes.STR}
    )
    @action(detail=False, url_path="report/csv", content_negotiation_class=AnyAccept)
    def report_csv(self, request: Request) -> StreamingHttpResponse:
        """The same, as CSV."""
        return csv_download("campaigns.csv", _compare(request).csv_rows())

    @queues(CampaignStudy)
    @action(detail=False, methods=["post"])
    def study(self, request: Request) -> Response:
        """Queues a study on the campaigns' worlds, grouped by experiment."""
        return queued(request, CampaignStudy)

    def _loop(self) -> Loop:
        return setup.get_loop(name=self.get_object().name)


def _status(loop: Loop, code: int = 200) -> Response:
    return Response({"id": loop.pk, "job": loop.job_id, **Status(loop).as_json()}, status=code)


def _compare(request: Request) -> reports.Comparison:
    given = validated(serializers.ComparisonFilters, request.query_params)
    loops = (
        Loop.objects.filter(campaign__in=given["campaign"]) if given.get("campaign") else Loop.objects.all()
    )
    return reports.compare(loops=loops, by=given["by"])
