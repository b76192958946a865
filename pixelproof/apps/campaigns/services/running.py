"""Starts, resumes and stops campaigns, in the foreground and as jobs.

Whoever runs an episode holds the campaign's lock, which ends with its process. So two never run one campaign,
and one that was killed can be resumed at once.
"""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

from django.db import transaction
from django.utils import timezone

from pixelproof.agents.campaign_file import parse_campaign
from pixelproof.agents.episode import require_isolation
from pixelproof.agents.spec import CampaignSpec
from pixelproof.apps.campaigns.models import Episode, Loop
from pixelproof.apps.campaigns.params import RunEpisode
from pixelproof.apps.campaigns.services import setup as setups
from pixelproof.apps.campaigns.services.episodes import advance, close_abandoned, halt, require_passwords
from pixelproof.apps.campaigns.services.heartbeat import Heartbeat
from pixelproof.apps.jobs import queue
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.registry import JobStopped, Progress, no_progress
from pixelproof.errors import ConflictError
from pixelproof.infrastructure.locks import named_lock

PATIENCE_SECONDS = 1.0  # a stop, or a job that is handing over, holds the lock for a moment


def run_here(
    *,
    spec: CampaignSpec,
    trust: bool = False,
    progress: Progress = no_progress,
    on_episode: Callable[[Episode], None] = lambda episode: None,
) -> Loop:
    """Runs until a stop rule holds. If `progress` raises JobStopped, that is a request to stop now."""
    require_isolation(trust=trust)
    require_passwords(trust=trust)
    with alone(spec.name):
        loop = _begin(spec)
        pulse = Heartbeat(loop, progress)
        try:
            while not loop.stop_reason:
                if episode := advance(loop=loop, trust=trust, pulse=pulse):
                    on_episode(episode)
        except JobStopped:
            halt(loop=loop, reason="requested")
        finally:
            Loop.objects.filter(pk=loop.pk).update(seen_at=None)
    return loop


def start(*, spec: CampaignSpec) -> Loop:
    """Starts or resumes it on the workers."""
    require_passwords(trust=False)
    with alone(spec.name):
        loop = _begin(spec)
        _queue_next(loop)
    return loop


def resume(*, loop: Loop, limits: dict[str, float | None] | None = None) -> Loop:
    if loop.imported:
        raise ConflictError(f"The campaign {loop} was run elsewhere, so it cannot be resumed here.")
    return start(spec=parse_campaign(loop.settings | (limits or {})))


def stop(*, loop: Loop, now: bool = False) -> Loop:
    """Asks its runner to stop, and does not wait. With no runner, it is stopped at once."""
    running = Loop.objects.filter(pk=loop.pk, stop_reason="")
    request = Loop.Stop.NOW if now else Loop.Stop.AFTER_EPISODE
    running.exclude(stop_request=Loop.Stop.NOW).update(stop_request=request)
    with suppress(ConflictError), alone(loop.campaign.name, patience=0), transaction.atomic():
        if idle := running.first():
            _dismiss_job(idle)
            close_abandoned(loop=idle)
            halt(loop=idle, reason="requested")
    loop.refresh_from_db()
    return loop


def run_job(*, campaign: int, ticket: int, progress: Progress) -> Episode | None:
    """Runs one episode, and queues the next. A job whose ticket is out of date does nothing."""
    mine = Loop.objects.filter(pk=campaign, ticket=ticket, stop_reason="")
    if not (loop := mine.first()):
        return None
    with named_lock(_lock(loop.campaign.name), waiting=lambda: progress(0, 0)):
        if not (loop := mine.first()):
            return None
        try:
            episode = advance(loop=loop, trust=False, pulse=Heartbeat(loop, progress))
        except JobStopped:
            loop.refresh_from_db()
            cancelled = loop.job and loop.job.status == Job.Status.CANCELLED
            if not (cancelled or loop.stop_request == Loop.Stop.NOW):
                raise  # another worker has taken the job over
            halt(loop=loop, reason="requested")
            return loop.episodes.order_by("number").last()
        if not loop.stop_reason:
            _queue_next(loop)
    return episode


def alone(name: str, *, patience: float | None = None) -> AbstractContextManager[None]:
    deadline = time.monotonic() + (PATIENCE_SECONDS if patience is None else patience)

    def refuse() -> None:
        if time.monotonic() >= deadline:
            raise ConflictError(f"The campaign {name} is already running. Stop it first.")

    return named_lock(_lock(name), waiting=refuse)


def _lock(name: str) -> str:
    return f"campaign {name}"


def _begin(spec: CampaignSpec) -> Loop:
    setup = setups.check(spec=spec)
    with transaction.atomic():
        loop = setups.save(setup=setup)
        _dismiss_job(loop)
        if loop.stop_reason:  # someone has seen why it stopped; after a crash, nobody has
            loop.forgiven = loop.episodes.count()
        loop.stop_reason = loop.stop_detail = loop.stop_request = ""
        close_abandoned(loop=loop)
        loop.primed, loop.seen_at = False, timezone.now()
        loop.save()
    return loop


def _dismiss_job(loop: Loop) -> None:
    if loop.job:
        queue.cancel(job=loop.job)
    loop.job, loop.ticket, loop.seen_at = None, loop.ticket + 1, None
    loop.save(update_fields=["job", "ticket", "seen_at"])


@transaction.atomic
def _queue_next(loop: Loop) -> None:
    loop.ticket += 1
    number = loop.episodes.filter(stage=Episode.Stage.DONE).count() + 1
    loop.job = queue.submit(
        RunEpisode(campaign=loop.pk, ticket=loop.ticket), label=f"Episode {number} of {loop}"
    )
    loop.save(update_fields=["job", "ticket"])
