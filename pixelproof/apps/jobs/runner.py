"""Runs one job under a lease."""

import logging
import threading
import time
from typing import Any

from django.db import Error, connection
from django.db.models import F
from django.utils import timezone

from pixelproof.apps.jobs import queue, uploads
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.registry import KINDS, JobStopped, Outcome, Run, params_of
from pixelproof.apps.jobs.usage import using
from pixelproof.errors import InputError
from pixelproof.infrastructure.outages import outage

HEARTBEAT_SECONDS = 0.5
LEAVING = threading.Event()  # set when this worker is asked to stop
logger = logging.getLogger(__name__)


class _Lease(threading.Thread):
    """Writes the heartbeat and progress on a connection of its own, outside the handler's transactions."""

    def __init__(self, job: Job) -> None:
        super().__init__(daemon=True)
        self.own = Job.objects.filter(pk=job.pk, attempt=job.attempt)
        self.row = self.own.filter(status=Job.Status.RUNNING)
        self.counts: dict[str, int] = {}
        self.lost = False
        self.finished = threading.Event()

    def progress(self, done: int, total: int) -> None:
        """The last step asks the database, so work that reports it within its transaction is undone by a cancel."""
        is_last = 0 < total == done
        if self.lost or (not self.row.exists() if is_last else LEAVING.is_set()):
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
                if not self.row.update(**fields, **self.counts) and fields["status"] == Job.Status.DONE:
                    late = {"summary": f"It finished before it could be cancelled.\n{fields['summary']}"}
                    self.own.filter(status=Job.Status.CANCELLED).update(**fields | late, **self.counts)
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
    if LEAVING.is_set() or not waiting.update(heartbeat_at=timezone.now(), **claim):
        return
    job = Job.objects.get(pk=job_id)
    lease = _Lease(job)
    lease.start()
    try:
        outcome = _work(Run(job, lease.progress))
        ending = _ended(outcome.summary, passed=outcome.passed)
        ending |= {"link": outcome.link, "result": outcome.data}
        if outcome.passed and outcome.stopped:
            ending["status"] = Job.Status.STOPPED
    except JobStopped:
        # If the job is still ours, the worker is leaving. That counts as no attempt, and the next starts at once.
        ending = {
            "status": Job.Status.QUEUED,
            "attempt": F("attempt") - 1,
            "heartbeat_at": timezone.now() - queue.LEASE,
        }
    except Exception as error:
        ending = _after(error, job)
    finally:
        lease.finished.set()
        lease.join()
    lease.hand_back(ending)
    if job.parent_id:
        queue.update_group(group_id=job.parent_id)


def _work(run: Run) -> Outcome:
    """An upload is kept until its work has passed, so that the form can be sent again without it."""
    params = params_of(run.job)
    with using(params), uploads.local_copies(params) as local:
        outcome = KINDS[run.job.kind].run(local, run)
    if not run.job.form_url or (outcome.passed and not params.values().get("dry_run")):
        uploads.discard_files(params)
    return outcome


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
