"""Sidebar filters whose choices are known without reading a large table."""

from collections.abc import Callable, Iterable
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest


def choice_filter(
    heading: str, field: str, values: Callable[[], Iterable[str]]
) -> type[admin.SimpleListFilter]:
    class Filter(admin.SimpleListFilter):
        title, parameter_name = heading, field

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            # A filter with no choices is not applied, so a link's value must count as one.
            return [(value, value) for value in dict.fromkeys([*values(), self.value()]) if value]

        def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
            return queryset.filter(**{field: self.value()}) if self.value() else queryset

    return Filter


def outcome_filter(heading: str, field: str) -> type[admin.SimpleListFilter]:
    class Filter(admin.SimpleListFilter):
        title, parameter_name = heading, field

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return [("yes", "passed"), ("no", "failed"), ("never", "not run")]

        def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
            if self.value() == "never":
                return queryset.filter(**{f"{field}__isnull": True})
            return queryset.filter(**{field: self.value() == "yes"}) if self.value() else queryset

    return Filter
