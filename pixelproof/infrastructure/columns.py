"""Reads a large result a column at a time. For a report's inputs, that is several times faster than by row."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db.models import Aggregate, Func, IntegerField, QuerySet, TextField
from numpy.typing import NDArray


class Column(Aggregate):
    """The values of a group, for `unpacked`."""

    function = "JSON_GROUP_ARRAY"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="ARRAY_TO_JSON(ARRAY_AGG(%(expressions)s))::text")


class ListLength(Func):
    """Of a list in a JSON field."""

    function = "JSON_ARRAY_LENGTH"
    output_field = IntegerField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, function="JSONB_ARRAY_LENGTH")


def unpacked(column: str | None) -> list[Any]:
    values: list[Any] = json.loads(column or "[]")
    return values


def integers(column: str | None) -> NDArray[np.int64]:
    """For a column of whole numbers with no null. It is six times as fast as an array of `unpacked`."""
    return np.fromstring((column or "[]")[1:-1], np.int64, sep=",")


def columns(rows: QuerySet[Any, Any], *fields: Any) -> list[list[Any]]:
    """A list for each field or expression, from one query. All have the same order, which is arbitrary.

    They must be integers, text or null. SQLite gives a boolean as 0 or 1.
    """
    return list(map(unpacked, packed_columns(rows, *fields)))


def packed_columns(rows: QuerySet[Any, Any], *fields: Any) -> list[str | None]:
    found = rows.aggregate(**{f"column_{at}": Column(field) for at, field in enumerate(fields)})
    return [found[f"column_{at}"] for at in range(len(fields))]


def coded(values: Sequence[Any], *, key: Any = None) -> tuple[list[Any], NDArray[np.intp]]:
    """The distinct values in order, and the place of each value among them."""
    names = sorted(dict.fromkeys(values), key=key)
    places = {name: place for place, name in enumerate(names)}
    return names, np.fromiter(map(places.__getitem__, values), np.intp, len(values))
