"""Locks that hold across every machine that shares the database."""

import fcntl
import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from django.conf import settings
from django.db import connection
from filelock import FileLock, Timeout


@contextmanager
def named_lock(name: str, *, waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Either lock ends with its process, so a killed run can be resumed at once."""
    number = _number(name)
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


@contextmanager
def shared_lock(name: str) -> Iterator[None]:
    """Any number may hold it at once. It waits while someone has the `sole_lock` of the same name."""
    while True:
        with _trying(name, shared=True) as is_held:
            if is_held:
                yield
                return
        time.sleep(0.2)


def sole_lock(name: str) -> AbstractContextManager[bool]:
    """Never waits. It says whether it got the lock, which it does only if nobody holds the `shared_lock`."""
    return _trying(name, shared=False)


@contextmanager
def _trying(name: str, *, shared: bool) -> Iterator[bool]:
    number = _number(name)
    if connection.vendor == "postgresql":
        is_held = _advisory("pg_try_advisory_lock" + "_shared" * shared, number)
        try:
            yield is_held
        finally:
            if is_held:
                _advisory("pg_advisory_unlock" + "_shared" * shared, number)
        return
    (folder := settings.HOME / "locks").mkdir(exist_ok=True)
    with (folder / f"{number:x}").open("a") as file:
        try:
            fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
            is_held = True
        except BlockingIOError:
            is_held = False
        yield is_held


def _number(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:7])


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
