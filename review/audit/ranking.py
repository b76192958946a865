"""The audit, a page at a time. A large dataset's order and totals come from a job, and say how old they are."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import Count, Max
from django.utils import timezone

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.evaluations.models import Response
from pixelproof.apps.jobs import queue
from pixelproof.apps.jobs.models import Job
from review.audit.auditing import (
    WorldAudit,
    audit_dataset,
    record_looks,
    refresh,
    studies_of,
    with_fault_shares,
)
from review.audit.gathering import has_more_worlds
from review.models import Assignment, Ranking
from review.params import AuditLabels

PER_PAGE = 25
MOST_AT_ONCE = 500  # worlds that a request audits by itself


@dataclass(frozen=True)
class AuditPage:
    page: "Page[Any]"
    worlds: Sequence[WorldAudit]  # those of the page, always from the answers as they are now
    counts: Mapping[str, int] | None  # None until a large dataset's first audit ends
    ranked_at: datetime | None = None  # of a large dataset
    job: Job | None = None  # the audit that is due, because there is none or answers have come since


def audit_page(*, dataset: Dataset, actor: str, number: str | None, again: str | None = None) -> AuditPage:
    """`again` is the id of a job that failed or was cancelled, and is to be replaced."""
    if not has_more_worlds(dataset, than=MOST_AT_ONCE):
        worlds = audit_dataset(dataset=dataset, actor=actor)
        page: Page[Any] = Paginator(worlds, PER_PAGE).get_page(number)
        return AuditPage(page, list(page), _counts(worlds))
    ranking = Ranking.objects.filter(dataset=dataset).first()
    job = None if ranking and ranking.marks == _summary_of_answers() else _job_for(dataset, again)
    page = Paginator(ranking.worlds if ranking else [], PER_PAGE).get_page(number)
    if not ranking:
        return AuditPage(page, [], None, job=job)
    worlds = with_fault_shares(dataset, refresh(dataset=dataset, only=list(page)))
    record_looks(dataset=dataset, actor=actor, studies={*ranking.studies, *studies_of(worlds)})
    return AuditPage(page, worlds, ranking.counts, ranking.made_at, job)


def rank(*, dataset: Dataset) -> Ranking:
    # Taken first, so that an answer which comes during the work leaves the result out of date.
    started = {"marks": _summary_of_answers(), "made_at": timezone.now()}
    worlds = refresh(dataset=dataset)
    found = {
        "counts": _counts(worlds),
        "worlds": [world.about.version_id or world.about.task for world in worlds],
        "studies": sorted(studies_of(worlds)),
    }
    return Ranking.objects.update_or_create(dataset=dataset, defaults=started | found)[0]


def _counts(worlds: Sequence[WorldAudit]) -> Counter[str]:
    return Counter(world.status.value for world in worlds)


def _summary_of_answers() -> list[int]:
    """It changes with any new answer or instance. It covers all datasets, since a world may be in several."""
    people = Assignment.objects.counted().with_blind_answer().aggregate(Count("pk"), Max("answered_at"))
    models = Response.objects.values_list("evaluator", "status", "correct").annotate(Count("pk"))
    return [
        people["pk__count"],
        int(people["answered_at__max"].timestamp()) if people["pk__count"] else 0,
        Instance.objects.aggregate(last=Max("pk"))["last"],
        *(row[3] for row in sorted(models)),
    ]


def _job_for(dataset: Dataset, again: str | None) -> Job:
    """One at a time. One that did not finish is replaced only when someone asks."""
    jobs = Job.objects.filter(kind=AuditLabels.kind, params__dataset=dataset.name)
    latest = jobs.filter(created_at__gte=dataset.created_at).first()
    if latest and (latest.active or (latest.status != Job.Status.DONE and again != str(latest.pk))):
        return latest
    return queue.submit(AuditLabels(dataset=dataset.name))
