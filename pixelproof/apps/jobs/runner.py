"""Runs one job under a lease."""

import logging
import threading
from typing import Any

from django.db import DatabaseError, connection
from django.db.models import F
from django.utils import timezone

from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.queue import update_group
from pixelproof.apps.jobs.registry import HANDLERS, JobStopped, Outcome
from pixelproof.errors import InputError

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
            except DatabaseError:
                connection.close()  # the next beat connects afresh
        connection.close()


def run(*, job_id: int) -> None:
    """Does nothing unless the job is still queued."""
    waiting = Job.objects.filter(pk=job_id, status=Job.Status.QUEUED)
    if not waiting.update(status=Job.Status.RUNNING, attempt=F("attempt") + 1, heartbeat_at=timezone.now()):
        return
    job = Job.objects.get(pk=job_id)
    lease = _Lease(job)
    lease.start()
    try:
        outcome = _outcome(job, progress=lease.progress)
    except JobStopped:
        return
    finally:
        lease.finished.set()
        lease.join()
    lease.row.update(
        status=Job.Status.DONE if outcome.passed else Job.Status.FAILED,
        summary=outcome.summary,
        link=outcome.link,
        result=outcome.data,
        finished_at=timezone.now(),
        **lease.counts,
    )
    if job.parent_id:
        update_group(group_id=job.parent_id)


def _outcome(job: Job, **arguments: Any) -> Outcome:
    try:
        return HANDLERS[job.kind](**arguments, **job.params)
    except InputError as error:
        return Outcome(str(error), passed=False)
    except Exception as error:
        logger.exception("Job %s failed.", job.pk)
        return Outcome(f"{type(error).__name__}: {error}. The worker's log has the traceback.", passed=False)
