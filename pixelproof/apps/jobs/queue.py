"""Queues, cancels and recovers jobs."""

import hashlib
import json
import logging
import time
from collections.abc import Collection, Iterable, Mapping
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Q
from django.utils import timezone

from pixelproof.apps.jobs import QUEUES, uploads
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.registry import KINDS, check, load_handlers, queue_of
from pixelproof.celery import app
from pixelproof.params import Params

LEASE = timedelta(seconds=settings.JOB_LEASE_SECONDS)
MAX_ATTEMPTS = 5
PAUSE_SECONDS = 5
logger = logging.getLogger(__name__)
_paused_until = 0.0


def submit(params: Params, *, label: str = "", actor: str = "", form_url: str = "") -> Job:
    """Checks the work and queues it. If the same work is queued or running already, that job is the answer."""
    check(params)
    stored = {"kind": params.kind, "label": label or str(params), "params": params.as_json()}
    job, is_new = Job.objects.filter(status__in=Job.ACTIVE).get_or_create(
        fingerprint=_fingerprint([params]), defaults=stored | {"actor": actor, "form_url": form_url}
    )
    if is_new:
        _deliver_on_commit(job)
    return job


@transaction.atomic
def submit_group(parts: Mapping[str, Params], *, label: str) -> Job:
    """One job for each label, spread over the workers, under a job that shows and cancels them all."""
    group, is_new = Job.objects.filter(status__in=Job.ACTIVE).get_or_create(
        fingerprint=_fingerprint(parts.values()),
        defaults={"kind": Job.GROUP, "label": label, "total": len(parts), "status": Job.Status.RUNNING},
    )
    if is_new:
        jobs = [
            Job(kind=each.kind, label=name, params=each.as_json(), parent=group)
            for name, each in parts.items()
        ]
        for job in Job.objects.bulk_create(jobs):
            _deliver_on_commit(job)
        update_group(group_id=group.pk)
    return group


def _deliver_on_commit(job: Job) -> None:
    transaction.on_commit(partial(deliver, job.pk, queue_of(job.kind)))


def _fingerprint(work: Iterable[Params]) -> str:
    digest = hashlib.sha256()
    for params in work:
        files = {name: uploads.content_of(path) for name, path in params.files().items()}
        digest.update(json.dumps([params.kind, params.as_json() | files], sort_keys=True).encode())
    return digest.hexdigest()


@transaction.atomic
def cancel(*, job: Job) -> None:
    """A running job stops when it next reports progress."""
    Job.objects.filter(Q(pk=job.pk) | Q(parent=job), status__in=Job.ACTIVE).update(
        status=Job.Status.CANCELLED, finished_at=timezone.now()
    )
    if group_id := job.pk if job.kind == Job.GROUP else job.parent_id:
        update_group(group_id=group_id)


@transaction.atomic
def update_group(*, group_id: int) -> None:
    group = Job.objects.select_for_update().get(pk=group_id)
    counts = dict(group.children.order_by("status").values_list("status").annotate(Count("pk")))
    group.done = counts.get(Job.Status.DONE, 0) + counts.get(Job.Status.FAILED, 0)
    group.summary = ", ".join(f"{count} {status}" for status, count in counts.items())
    if group.active and not any(status in counts for status in Job.ACTIVE):
        worst = (status for status in (Job.Status.FAILED, Job.Status.CANCELLED) if status in counts)
        group.status = next(worst, Job.Status.DONE)
        group.finished_at = timezone.now()
    group.save()


def waiting_note(job: Job) -> str:
    """What to tell the owner of a job that has waited too long for a worker; empty for any other job."""
    if job.status != Job.Status.QUEUED or job.summary or timezone.now() - job.created_at <= LEASE:
        return ""
    queue = queue_of(job.kind)
    if Job.objects.filter(_on(queue), status=Job.Status.RUNNING).exclude(kind=Job.GROUP).exists():
        return f"It waits its turn: other jobs of the {queue} queue are running."
    option = "" if queue == "default" else f" --queue {queue}"
    return (
        f"No worker has taken this job yet. If none is running, start one with `pixelproof worker{option}`."
    )


def sweep(*, queues: Collection[str] | None = None) -> None:
    """Delivers again every job whose worker or message was lost. A second message for a job does no harm.

    It delivers only to `queues`, by default this worker's: one that nobody reads would fill with copies.
    """
    now = timezone.now()
    silent = Job.objects.filter(status__in=Job.ACTIVE, heartbeat_at__lt=now - LEASE)
    silent.filter(attempt__gte=MAX_ATTEMPTS).update(
        status=Job.Status.FAILED, summary=f"Its worker died {MAX_ATTEMPTS} times.", finished_at=now
    )
    for queue in QUEUES:
        lost = silent.filter(_on(queue)).exclude(kind=Job.GROUP)
        if queue not in (_read_here() if queues is None else queues):
            lost.filter(status=Job.Status.RUNNING).update(status=Job.Status.QUEUED)
            continue
        # The oldest few only, so that a long queue does not fill with copies of itself.
        for pk in list(lost.order_by("pk").values_list("pk", flat=True)[:50]):
            if lost.filter(pk=pk).update(status=Job.Status.QUEUED, heartbeat_at=now):
                deliver(pk, queue)
    for pk in list(silent.filter(kind=Job.GROUP).values_list("pk", flat=True)):
        update_group(group_id=pk)


def _on(queue: str) -> Q:
    load_handlers()
    if queue == "default":  # which also takes a kind that this release does not know, and fails it
        return ~Q(kind__in=[name for name, kind in KINDS.items() if kind.queue != queue])
    return Q(kind__in=[name for name, kind in KINDS.items() if kind.queue == queue])


def _read_here() -> list[str]:
    return [queue for queue, name in QUEUES.items() if name in app.amqp.queues.consume_from]


def deliver(job_id: int, queue: str) -> None:
    """Tells the workers of a job. It may fail quietly, as the sweep delivers again whatever is left waiting.

    After a failure it pauses, or a request would wait for a dead broker once for each job of a group.
    """
    global _paused_until
    if time.monotonic() < _paused_until:
        return
    try:
        app.send_task("pixelproof.run_job", args=[job_id], queue=QUEUES[queue])
    except Exception as error:  # kombu, amqp, redis and the system each have their own
        _paused_until = time.monotonic() + PAUSE_SECONDS
        logger.warning("Job %s waits for the broker: %s", job_id, error)
