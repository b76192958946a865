"""The worker's side: one task, and the sweep that recovers lost jobs."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from celery.signals import worker_init, worker_ready, worker_shutting_down
from django.db import connection

from pixelproof.apps.jobs import queue, runner
from pixelproof.apps.jobs.registry import load_handlers
from pixelproof.celery import app
from pixelproof.engine.sandbox import priority
from pixelproof.infrastructure.outages import outage
from pixelproof.vlm.calls import calls_under_way

SWEEPS_PER_LEASE = 6
_GRACE_SECONDS = 4
logger = logging.getLogger(__name__)


@app.task(name="pixelproof.run_job")
def run_job(job_id: int) -> None:
    with _outliving_errors(f"Job {job_id}"):
        runner.run(job_id=job_id)
    connection.close()


@worker_init.connect
def import_handlers(**kwargs: Any) -> None:
    """Before any thread takes a job."""
    load_handlers()


@worker_init.connect
def give_way_to_reviewers(**kwargs: Any) -> None:
    priority.BACKGROUND.set()


@worker_ready.connect
def start_sweeping(**kwargs: Any) -> None:
    threading.Thread(target=_sweep_for_ever, daemon=True).start()


@worker_shutting_down.connect
def stop_jobs(**kwargs: Any) -> None:
    """Each stops when it next reports progress, keeps the calls under way, and goes back to the queue."""
    runner.LEAVING.set()


@worker_init.connect
def start_waiting_to_leave(**kwargs: Any) -> None:
    threading.Thread(target=_leave_in_time, daemon=True).start()


def _leave_in_time() -> None:
    """Celery would wait for every job. Only paid calls are worth that: other work is simply done again."""
    runner.LEAVING.wait()
    time.sleep(_GRACE_SECONDS)
    if calls_under_way():
        logger.warning("Waiting for the calls under way, which are paid for. A second signal abandons them.")
        while calls_under_way():
            time.sleep(0.2)
        time.sleep(_GRACE_SECONDS)  # for their jobs to go back to the queue
    os._exit(0)


def _sweep_for_ever() -> None:
    while True:
        with _outliving_errors("The sweep"):
            # A round that only connects, so that jobs which outlived the database can beat before they are judged.
            if connection.connection is None:
                connection.ensure_connection()
            else:
                queue.sweep()
        time.sleep(queue.LEASE.total_seconds() / SWEEPS_PER_LEASE)


@contextmanager
def _outliving_errors(who: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if cause := outage(error):
            logger.warning("%s must wait. %s", who, cause)
        else:
            logger.exception("%s failed.", who)
        connection.close()
