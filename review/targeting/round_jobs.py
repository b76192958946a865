"""With thousands of worlds, planning a targeted study's round takes seconds, so a job does it and reviewers wait."""

from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from pixelproof.apps.catalog.models import Standing
from pixelproof.apps.jobs import queue, runner
from pixelproof.apps.jobs.models import Job
from review.models import Assignment, Shortlist, Study
from review.params import PlanRound

MOST_AT_ONCE = 3000  # shortlisted worlds for which a reviewer's own request plans the round


def wanted_for(study: Study) -> bool:
    """Never for a hunt for single instances, whose rounds are quick at any size."""
    if study.hunt == Study.Hunt.INSTANCES:
        return False
    return Shortlist.objects.filter(study=study, size__gt=MOST_AT_ONCE).exists()


def ask(*, study: Study) -> None:
    with transaction.atomic():
        state, job = _state_of(Study.objects.select_for_update(no_key=True).get(pk=study.pk)), _latest(study)
        if not (job and (job.active or _found_nothing(job, state))):
            params = PlanRound(study=study.pk, marks=tuple(state))
            job = queue.submit(params, label=f"Plan a round of the study {study}")
    # Reviewing must go on without a worker or a broker. Only one request can claim the job.
    if job.status == Job.Status.QUEUED and timezone.now() - job.created_at > queue.LEASE:
        runner.run(job_id=job.pk)


def exhausted(study: Study) -> bool:
    return bool((job := _latest(study)) and _found_nothing(job, _state_of(study)))


def _found_nothing(job: Job, state: list[int]) -> bool:
    """A round that adds instances changes the state."""
    return job.status == Job.Status.DONE and job.params["marks"] == state


def _state_of(study: Study) -> list[int]:
    """A few numbers, one of which changes whenever something happens that could change the study's plan."""
    heard = Q(answered_at__isnull=False) | Q(state=Assignment.State.SKIPPED)
    return [
        study.items.count(),
        Assignment.objects.counted().filter(heard, reviewer__study=study).count(),
        study.reserves.aggregate(last=Max("pk"))["last"] or 0,
        Standing.objects.exclude(ruling="").count(),
    ]


def _latest(study: Study) -> Job | None:
    return Job.objects.filter(kind=PlanRound.kind, params__study=study.pk).first()
