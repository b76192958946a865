"""How each reviewer works: pace, accuracy, flag rate and attention checks."""

import statistics
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from pixelproof.stats.intervals import Estimate, proportion
from review.models import Assignment, Reviewer, Study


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
    columns = ("reviewer_id", "state", "item__role", "answer_matches", "valid", "flag_answer", "seconds")
    rows: dict[int, list[Any]] = defaultdict(list)
    for row in Assignment.objects.filter(reviewer__study=study).values_list(*columns, named=True):
        rows[row.reviewer_id].append(row)
    return [_quality(reviewer, rows[reviewer.pk], pseudonyms) for reviewer in study.reviewers.all()]


def _quality(reviewer: Reviewer, rows: list[Any], pseudonyms: bool) -> ReviewerQuality:
    states = [row.state for row in rows]
    done = [row for row in rows if row.state == "done"]
    reviews = [row for row in done if row.item__role == "regular"]
    checks = [row.flag_answer for row in done if row.item__role == "check"]
    answered = [row.answer_matches for row in reviews if row.answer_matches is not None]
    seconds = [row.seconds for row in reviews if row.seconds is not None]
    return ReviewerQuality(
        reviewer=reviewer.pseudonym if pseudonyms else reviewer.name,
        status=reviewer.status,
        reviews=len(reviews),
        skipped=states.count("skipped"),
        unfinished=states.count("answered"),
        median_seconds=statistics.median(seconds) if seconds else None,
        accuracy=proportion(sum(answered), len(answered)),
        flag_rate=proportion(sum(not row.valid for row in reviews), len(reviews)),
        checks=len(checks),
        checks_passed=sum(checks),
    )
