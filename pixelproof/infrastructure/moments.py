"""Reading one moment of the database, for work that takes many queries: a release, an export or a report."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django.db import connections, transaction

_WAITING = "writes_after_the_moment"  # an attribute of the connection, while it reads one moment
_WRITES = ("INSERT", "UPDATE", "DELETE")


@contextmanager
def one_moment() -> Iterator[None]:
    """Every read inside sees the database as it was at the first, and no writer has to wait.

    It can be nested, and can decorate a function. Nothing inside may write, except through `afterwards`.
    """
    connection = connections["default"]
    if _WAITING in vars(connection):
        yield
        return
    vars(connection)[_WAITING] = []
    try:
        with ExitStack() as stack:
            if not connection.in_atomic_block:
                _begin(connection, stack)
            stack.enter_context(connection.execute_wrapper(_only_reads))
            yield
    finally:
        for write in vars(connection).pop(_WAITING):
            write()


def afterwards(write: Callable[[], object]) -> None:
    """Writes as soon as the moment has ended, or at once if there is none."""
    if (waiting := vars(connections["default"]).get(_WAITING)) is None:
        write()
    else:
        waiting.append(write)


def _begin(connection: Any, stack: ExitStack) -> None:
    connection.ensure_connection()
    if connection.vendor == "postgresql":
        stack.enter_context(transaction.atomic())
        with connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        return
    usual, connection.transaction_mode = (
        connection.transaction_mode,
        "DEFERRED",
    )  # the usual one locks writers out
    try:
        stack.enter_context(transaction.atomic())
    finally:
        connection.transaction_mode = usual


def _only_reads(execute: Callable[..., Any], sql: str, *more: Any) -> Any:
    """SQLite would allow a write unless somebody else had written since, so the mistake would show only rarely."""
    if sql.startswith(_WRITES):
        raise RuntimeError(f"One moment of the database can only be read, not changed by: {sql[:80]}")
    return execute(sql, *more)
