"""Measures each thing in a process of its own, so that no opening gains from the one before."""

import multiprocessing
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple, TypeVar

import psutil
from django.db import connection
from django.test.utils import CaptureQueriesContext

_Result = TypeVar("_Result")


class Cost(NamedTuple):
    seconds: float
    cpu: float  # with that of PostgreSQL's process, if it runs on this machine
    queries: int
    megabytes: float  # by which the process grew at its peak


def apart(function: Callable[..., _Result], *args: Any) -> _Result:
    connection.close()
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
        return child.submit(function, *args).result()


def cost_of(work: Callable[[], object]) -> Cost:
    cpu, memory = _cpu_clock(), psutil.Process().memory_info().rss
    with CaptureQueriesContext(connection) as queries:
        started, spent = time.perf_counter(), cpu()
        work()
        seconds, spent = time.perf_counter() - started, cpu() - spent
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return Cost(seconds, spent, len(queries), max(0, peak - memory) / 1e6)


def _cpu_clock() -> Callable[[], float]:
    if connection.vendor != "postgresql" or connection.settings_dict["HOST"] not in (
        "",
        "localhost",
        "127.0.0.1",
    ):
        return time.process_time
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_backend_pid()")
        (pid,) = cursor.fetchone()
    if not psutil.pid_exists(pid):  # in a container
        return time.process_time
    backend = psutil.Process(pid)
    return lambda: time.process_time() + sum(backend.cpu_times()[:2])
