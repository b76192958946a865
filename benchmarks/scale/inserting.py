"""Inserts rows several times faster than `bulk_create`, which prepares every field of every row."""

import json
from collections.abc import Iterable
from itertools import chain, islice
from typing import Any

from django.core.management.color import no_style
from django.db import connection
from django.db.models import Model

_ROWS = 500
_PLAIN = {str, int, float, bool, type(None)}


def insert(model: type[Model], rows: Iterable[dict[str, Any]], **same: Any) -> None:
    """Rows name the same fields, by column. Every other field gets its value in `same`, or its default."""
    rows = iter(rows)
    fields = {field.attname: field for field in model._meta.concrete_fields}

    def prepared(name: str, value: Any) -> Any:
        if isinstance(value, list | dict):
            return json.dumps(value)
        return fields[name].get_db_prep_save(value, connection)

    with connection.cursor() as cursor:
        while chunk := list(islice(rows, _ROWS)):
            rest = {
                name: prepared(name, same[name] if name in same else field.get_default())
                for name, field in fields.items()
                if name not in chunk[0] and name != "id"
            }
            names = ", ".join(connection.ops.quote_name(name) for name in (*chunk[0], *rest))
            marks = f"({', '.join(['%s'] * (len(chunk[0]) + len(rest)))})"
            values = (
                [v if type(v) in _PLAIN else prepared(k, v) for k, v in row.items()] + [*rest.values()]
                for row in chunk
            )
            cursor.execute(
                f"INSERT INTO {model._meta.db_table} ({names}) VALUES {', '.join([marks] * len(chunk))}",
                list(chain.from_iterable(values)),
            )
        for statement in connection.ops.sequence_reset_sql(no_style(), [model]):
            cursor.execute(statement)
