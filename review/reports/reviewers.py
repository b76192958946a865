"""How each reviewer works: pace, accuracy, flag rate and attention checks."""

import statistics
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.db.models import Count

from pixelproof.stats.intervals import Estimate, proportion
from review.models import Assignment, Reviewer, Study

_REVIEW = {"state": "done", "item__role": "regular"}
_CHECK = {"state": "done", "item__role": "check"}


@dataclass(frozen=True)
class ReviewerQuality:
    """Over all of a reviewer's finished reviews, those of half-reviewed instances too."""

    reviewer: str
    status: str
    reviews: int
    skipped: int
    unfinished: int  # answered, with no verdict yet
    median_seconds: float | None
    accuracy: Estimate
    flag_rate: Estimate
    checks: int
    checks_passed: int  # a check is passed by flagging its recorded answer


def reviewer_quality(study: Study, *, pseudonyms: bool = False) -> list[ReviewerQuality]:
    assignments = Assignment.objects.filter(reviewer__study=study)
    kinds = assignments.values("reviewer", "state", "item__role", "answer_matches", "valid", "flag_answer")
    tallies: dict[int, list[Any]] = defaultdict(list)
    for tally in kinds.annotate(count=Count("pk")):
        tallies[tally["reviewer"]].append(tally)
    seconds: dict[int, list[float]] = defaultdict(list)
    timed = assignments.filter(**_REVIEW).values_list("reviewer", "seconds")
    for reviewer_id, taken in timed:
        if taken is not None:
            seconds[reviewer_id].append(taken)
    return [_quality(each, tallies[each.pk], seconds[each.pk], pseudonyms) for each in study.reviewers.all()]


def _quality(
    reviewer: Reviewer, tallies: list[Any], seconds: list[float], pseudonyms: bool
) -> ReviewerQuality:
    def count(**wanted: object) -> int:
        return sum(tally["count"] for tally in tallies if wanted.items() <= tally.items())

    right, wrong = count(**_REVIEW, answer_matches=True), count(**_REVIEW, answer_matches=False)
    return ReviewerQuality(
        reviewer=reviewer.pseudonym if pseudonyms else reviewer.name,
        status=reviewer.status,
        reviews=count(**_REVIEW),
        skipped=count(state="skipped"),
        unfinished=count(state="answered"),
        median_seconds=statistics.median(seconds) if seconds else None,
        accuracy=proportion(right, right + wrong),
        flag_rate=proportion(count(**_REVIEW, valid=False), count(**_REVIEW)),
        checks=count(**_CHECK),
        checks_passed=count(**_CHECK, flag_answer=True),
    )
