"""Admin pages for records that only services may change."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest

from pixelproof.apps.console.access import is_organiser


class KeyPaginator(Paginator):  # type: ignore[type-arg]
    """Finds a page's keys first, so the database sorts and skips those, and joins and annotates only what is shown."""

    def page(self, number: int | str) -> "Page[Any]":
        rows: Any = self.object_list
        number = self.validate_number(number)
        keys = rows.values("pk")[(number - 1) * self.per_page : number * self.per_page]
        return Page(rows.filter(pk__in=keys), number, self)


_MANY = 10_000


class ReadOnlyAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Its actions must name `permissions=["operate"]`, or anyone who may view could run them."""

    paginator = KeyPaginator
    # Each of these would read every row of a large table.
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_operate_permission(self, request: HttpRequest) -> bool:
        return is_organiser(request.user)

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        """A search reads the whole table. Its few results are kept, or it would be run again to count them."""
        found, doubled = super().get_search_results(request, queryset, search_term)
        if search_term and len(keys := found.order_by().values_list("pk", flat=True)[:_MANY]) < _MANY:
            return queryset.filter(pk__in=list(keys)), False
        return found, doubled

    def viewable(self, request: HttpRequest, object_id: str) -> Any:
        """The record for a `change_view` that draws a page of its own."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (record := self.get_object(request, unquote(object_id))) is None:
            raise Http404
        return record
