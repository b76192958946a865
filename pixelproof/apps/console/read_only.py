"""Admin pages for records that only services may change."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest

from pixelproof.apps.console.access import is_organiser


class ReadOnlyAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Its actions must name `permissions=["operate"]`, or anyone who may view could run them."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_operate_permission(self, request: HttpRequest) -> bool:
        return is_organiser(request.user)

    def viewable(self, request: HttpRequest, object_id: str) -> Any:
        """The record for a `change_view` that draws a page of its own."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (record := self.get_object(request, unquote(object_id))) is None:
            raise Http404
        return record
