"""Large writes that let others write in between. SQLite has one writer, and a reviewer must not wait long."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from django.db import connection, transaction
from django.db.models import Model

_Row = TypeVar("_Row")
IDS_AT_ONCE = 5000  # in one query
_PAUSE = 0.12  # SQLite has no queue of writers: each tries again every 0.1 s


def batched(rows: Iterable[_Row], size: int = 500) -> Iterator[list[_Row]]:
    """For reading, or inside one transaction: a query takes only so many values."""
    rows = iter(rows)
    return iter(lambda: list(islice(rows, size)), [])


def in_batches(rows: Iterable[_Row], size: int) -> Iterator[list[_Row]]:
    """Write each batch in a transaction of its own. On SQLite, a pause follows each but the last."""
    for number, batch in enumerate(batched(rows, size)):
        if number:
            let_others_write()
        yield batch


def insert_batch(
    model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]], suffix: str
) -> int:
    """Says how many rows it sent. Plain SQL, as `bulk_create` would hold SQLite's write lock several times as long.

    One row to a statement: for one with many, SQLite first copies every page that it changes to a journal.
    """
    quote = connection.ops.quote_name
    head = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, columns))}) VALUES"
    slots = f"({', '.join(['%s'] * len(columns))})"
    sent = 0
    with transaction.atomic(), connection.cursor() as cursor:
        for some in batched(rows, 200):  # rows may be large, so memory holds only a few
            _execute_for_each(cursor, f"{head} {slots} {suffix}", some)
            sent += len(some)
    return sent


def set_columns(model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Many times as fast as `bulk_update`. Each row holds the values, and then the primary key."""
    quote = connection.ops.quote_name
    values = ", ".join(f"{quote(column)} = %s" for column in columns)
    with connection.cursor() as cursor:
        for some in batched(rows, 2000):
            with transaction.atomic(savepoint=False):
                _execute_for_each(
                    cursor, f"UPDATE {quote(model._meta.db_table)} SET {values} WHERE id = %s", some
                )


def _execute_for_each(cursor: Any, statement: str, rows: Sequence[Sequence[Any]]) -> None:
    if connection.vendor == "sqlite":
        cursor.executemany(statement, rows)
    else:  # psycopg2's `executemany` waits for the server after every row
        from psycopg2.extras import execute_batch  # noqa: PLC0415

        execute_batch(cursor, statement, rows, page_size=len(rows))


def let_others_write() -> None:
    """A pause between two transactions."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(_PAUSE)
