"""The organiser's API for the gallery's filters, and for rulings on many instances."""

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from pixelproof.apps.jobs.api import asked, serializer_for
from review.adjudication.rulings import Adjudicator
from review.gallery.params import ListInstances, RuleOnMany
from review.gallery.ruling import rule_on_many
from review.gallery.selecting import list_instances
from review.models import BulkRuling


class GalleryView(APIView):
    @extend_schema(parameters=[serializer_for(ListInstances)], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """The instances that pass the filters. The reply is `pixelproof instances --json`."""
        with asked(request, ListInstances) as params:
            return Response(list_instances(params, actor=request.user.get_username()))


class RuleOnManyView(APIView):
    @extend_schema(request=serializer_for(RuleOnMany), responses=OpenApiTypes.OBJECT)
    def post(self, request: Request) -> Response:
        """Rules on all that pass the filters, or on none. The reply is `pixelproof adjudicate many --json`."""
        with asked(request, RuleOnMany) as params:
            return Response(rule_on_many(params, actor=request.user.get_username())._asdict())


class UndoView(APIView):
    @extend_schema(request=None, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, pk: int) -> Response:
        """Undoes a ruling on many instances. Those that have a later ruling keep it."""
        bulk = get_object_or_404(BulkRuling, pk=pk)
        return Response(Adjudicator(request.user.get_username()).undo(bulk)._asdict())
