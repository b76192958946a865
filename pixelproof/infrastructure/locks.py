"""Locks that hold across every machine that shares the database."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection
from filelock import FileLock, Timeout


@contextmanager
def named_lock(name: str, *, waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Either lock ends with its process, so a killed run can be resumed at once."""
    number = int.from_bytes(hashlib.sha256(name.encode()).digest()[:7])
    file = FileLock(settings.HOME / "locks" / f"{number:x}", blocking=False)
    shared = connection.vendor == "postgresql"
    while not (_advisory("pg_try_advisory_lock", number) if shared else _take(file)):
        waiting()
        time.sleep(0.2)
    try:
        yield
    finally:
        if shared:
            _advisory("pg_advisory_unlock", number)
        else:
            file.release()


def _take(file: FileLock) -> bool:
    try:
        file.acquire()
    except Timeout:
        return False
    return True


def _advisory(function: str, number: int) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s)", [number])
        return bool(cursor.fetchone()[0])
