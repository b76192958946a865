"""Large writes that let others write in between. SQLite has one writer, and a reviewer must not wait long."""

import time
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from django.db import connection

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


def let_others_write() -> None:
    """A pause between two transactions."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(_PAUSE)
