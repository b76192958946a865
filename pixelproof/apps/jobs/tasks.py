"""The worker's side: one task, and the sweep that recovers lost jobs."""

import logging
import threading
import time
from typing import Any

from celery.signals import worker_ready
from django.db import DatabaseError, connection

from pixelproof.apps.jobs import queue, runner
from pixelproof.celery import app

SWEEP_SECONDS = 5
logger = logging.getLogger(__name__)


@app.task(name="pixelproof.run_job")
def run_job(job_id: int) -> None:
    try:
        runner.run(job_id=job_id)
    finally:
        connection.close()


@worker_ready.connect
def start_sweeping(**kwargs: Any) -> None:
    threading.Thread(target=_sweep_for_ever, daemon=True).start()


def _sweep_for_ever() -> None:
    while True:
        try:
            queue.sweep()
        except DatabaseError as error:
            logger.warning("The sweep waits for the database: %s", error)
            connection.close()
        time.sleep(SWEEP_SECONDS)
