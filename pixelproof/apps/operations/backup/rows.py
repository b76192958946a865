"""Rows as plain JSON values, which mean the same on SQLite and on PostgreSQL."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import chain, product
from typing import Any

from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.models import (
    BooleanField,
    CharField,
    Field,
    FloatField,
    IntegerField,
    JSONField,
    Model,
    TextField,
)
from django.db.models.functions import Cast
from django.utils.duration import duration_iso_string

from pixelproof.errors import InputError

ROWS_PER_PART = 500
_VALUES_PER_INSERT = 999  # the least that any SQLite allows
_UNFIT = (DataError, IntegrityError, ValueError)  # psycopg2 raises the last for a NUL
Row = Sequence[Any]


def fields_of(model: type[Model]) -> dict[str, "Field[Any, Any]"]:
    """By column, with the primary key first."""
    fields = sorted(model._meta.local_concrete_fields, key=lambda field: not field.primary_key)
    return {str(field.column): field for field in fields if not field.generated}


def read(model: type[Model]) -> Iterator[list[Row]]:
    # JSON stays text, which keeps its null apart from the database's.
    wanted = [
        Cast(field.name, TextField()) if isinstance(field, JSONField) else field.attname
        for field in fields_of(model).values()
    ]
    left = every = model._base_manager.order_by(model._meta.pk.attname).values_list(*wanted)
    while part := list(left[:ROWS_PER_PART]):
        yield [[_plain(value) for value in row] for row in part]
        left = every.filter(pk__gt=part[-1][0])


def write(model: type[Model], columns: Sequence[str], rows: Sequence[Row]) -> None:
    try:
        _insert(model, columns, rows)
    except _UNFIT:
        for row in rows:  # to name the one at fault
            try:
                _insert(model, columns, [row])
            except _UNFIT as error:
                raise InputError(
                    f"This database refuses the row of {model._meta.db_table} with {columns[0]} {row[0]}: "
                    f"{str(error).splitlines()[0].rstrip('.')}. Nothing was changed."
                ) from None


def continue_numbering(models: Iterable[type[Model]]) -> None:
    """Or PostgreSQL would give the next new row an id that is taken."""
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models)):
            cursor.execute(statement)


def _plain(value: object) -> object:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return duration_iso_string(value) if isinstance(value, timedelta) else str(value)


@transaction.atomic
def _insert(model: type[Model], columns: Sequence[str], rows: Sequence[Row]) -> None:
    """In SQL, since the ORM would stamp `auto_now` fields anew."""
    quote, fields = connection.ops.quote_name, fields_of(model)
    encoded = [(at, fields[name]) for at, name in enumerate(columns) if not _goes_as_it_is(fields[name])]
    start = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, columns))}) VALUES "
    slots, step = f"({', '.join(['%s'] * len(columns))})", _VALUES_PER_INSERT // len(columns)
    with connection.cursor() as cursor:
        for first in range(0, len(rows), step):
            batch = [list(row) for row in rows[first : first + step]]
            for row, (at, field) in product(batch, encoded):
                row[at] = field.get_db_prep_save(field.to_python(row[at]), cursor.db)
            cursor.execute(start + ", ".join([slots] * len(batch)), list(chain.from_iterable(batch)))


def _goes_as_it_is(field: Any) -> bool:
    kind = field.target_field if field.is_relation else field
    return isinstance(kind, BooleanField | CharField | FloatField | IntegerField | JSONField | TextField)
