"""Runs one job under a lease."""

import logging
import threading
import time
from typing import Any

from django.db import Error, connection
from django.db.models import F
from django.utils import timezone

from pixelproof.apps.jobs import queue
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.registry import HANDLERS, JobStopped, load_handlers
from pixelproof.errors import InputError
from pixelproof.infrastructure.outages import outage

HEARTBEAT_SECONDS = 0.5
logger = logging.getLogger(__name__)


class _Lease(threading.Thread):
    """Writes the heartbeat and progress on a connection of its own, outside the handler's transactions."""

    def __init__(self, job: Job) -> None:
        super().__init__(daemon=True)
        self.row = Job.objects.filter(pk=job.pk, attempt=job.attempt, status=Job.Status.RUNNING)
        self.counts: dict[str, int] = {}
        self.lost = False
        self.finished = threading.Event()

    def progress(self, done: int, total: int) -> None:
        if self.lost:
            raise JobStopped
        self.counts = {"done": done, "total": total}

    def run(self) -> None:
        while not self.lost and not self.finished.wait(HEARTBEAT_SECONDS):
            try:
                self.lost = not self.row.update(heartbeat_at=timezone.now(), **self.counts)
            except Error:
                connection.close()  # the next beat connects afresh
        connection.close()

    def hand_back(self, fields: dict[str, Any]) -> None:
        """Waits for the database if need be: giving up would have finished work done again."""
        while True:
            try:
                self.row.update(**fields, **self.counts)
                return
            except Error as error:
                if not outage(error):
                    raise
                connection.close()
                time.sleep(HEARTBEAT_SECONDS)


def run(*, job_id: int) -> None:
    """Does nothing unless the job is still queued."""
    waiting = Job.objects.filter(pk=job_id, status=Job.Status.QUEUED)
    claim = {"status": Job.Status.RUNNING, "attempt": F("attempt") + 1, "summary": ""}
    if not waiting.update(heartbeat_at=timezone.now(), **claim):
        return
    job = Job.objects.get(pk=job_id)
    lease = _Lease(job)
    lease.start()
    try:
        load_handlers()
        outcome = HANDLERS[job.kind](progress=lease.progress, **job.params)
        ending = _ended(outcome.summary, passed=outcome.passed) | {
            "link": outcome.link,
            "result": outcome.data,
        }
    except JobStopped:
        return
    except Exception as error:
        ending = _after(error, job)
    finally:
        lease.finished.set()
        lease.join()
    lease.hand_back(ending)
    if job.parent_id:
        queue.update_group(group_id=job.parent_id)


def _after(error: Exception, job: Job) -> dict[str, Any]:
    if cause := outage(error):
        logger.warning("Job %s was cut short. %s", job.pk, cause)
        if job.attempt >= queue.MAX_ATTEMPTS:  # or one that itself fills the disk would do so for ever
            return _ended(f"{cause} The job was tried {job.attempt} times.", passed=False)
        return {
            "status": Job.Status.QUEUED,
            "summary": f"{cause} The job will be run again.",
            # The sweep delivers it a lease after this time: after 1, 4, 16, then 64 leases.
            "heartbeat_at": timezone.now() + queue.LEASE * (4 ** (job.attempt - 1) - 1),
        }
    if isinstance(error, InputError):
        return _ended(str(error), passed=False)
    logger.error("Job %s failed.", job.pk, exc_info=error)
    return _ended(f"{type(error).__name__}: {error}. The worker's log has the traceback.", passed=False)


def _ended(summary: str, *, passed: bool) -> dict[str, Any]:
    return {
        "status": Job.Status.DONE if passed else Job.Status.FAILED,
        # A message may quote anything, and a database takes neither of these.
        "summary": summary.replace("\0", "\\0").encode(errors="backslashreplace").decode(),
        "finished_at": timezone.now(),
    }
