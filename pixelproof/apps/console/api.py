"""Who may use the organiser's API."""

from typing import TYPE_CHECKING

from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from pixelproof.apps.console.access import is_organiser

if TYPE_CHECKING:  # DRF's views load this module as they are imported
    from rest_framework.views import APIView


class IsOrganiser(BasePermission):
    def has_permission(self, request: Request, view: "APIView") -> bool:
        return is_organiser(request.user)
