"""Tells the workers of a job. It may fail quietly, as the sweep delivers again whatever is left waiting."""

import logging
import time

from pixelproof.apps.jobs import QUEUES
from pixelproof.celery import app

PAUSE_SECONDS = 5
logger = logging.getLogger(__name__)
_paused_until = 0.0


def deliver(job_id: int, queue: str) -> None:
    """After a failure it pauses, or a request would wait for a dead broker once for each job of a group."""
    global _paused_until
    if time.monotonic() < _paused_until:
        return
    try:
        app.send_task("pixelproof.run_job", args=[job_id], queue=QUEUES[queue])
    except Exception as error:  # kombu, amqp, redis and the system each have their own
        _paused_until = time.monotonic() + PAUSE_SECONDS
        logger.warning("Job %s waits for the broker: %s", job_id, error)
