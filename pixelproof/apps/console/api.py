"""What the API's views share."""

from typing import TYPE_CHECKING, Any

from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.serializers import Serializer

from pixelproof.apps.console.access import is_organiser, may_adjudicate

if TYPE_CHECKING:  # DRF's views load this module as they are imported
    from rest_framework.views import APIView


class IsOrganiser(BasePermission):
    def has_permission(self, request: Request, view: "APIView") -> bool:
        return is_organiser(request.user)


class MayAdjudicate(BasePermission):
    def has_permission(self, request: Request, view: "APIView") -> bool:
        return may_adjudicate(request.user)


class AnyAccept(DefaultContentNegotiation):
    """A client that asks for an image or CSV must not be turned away for not accepting JSON."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


def validated(serializer: type[Serializer[Any]], data: Any) -> Any:
    given = serializer(data=data)
    given.is_valid(raise_exception=True)
    return given.validated_data
