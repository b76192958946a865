"""Whether a reviewer has earned the study's completion code, and what they get if not."""

import math
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from pixelproof.errors import InputError
from pixelproof.markup import counted
from review import queries
from review.models import Assignment, Item, Reviewer, Study
from review.services import queue

State = Assignment.State


@dataclass(frozen=True)
class Completion:
    url: str = ""
    code: str = ""
    shortfall: str = ""  # a sentence for someone who has not earned completion


def check_limit(study: Study) -> None:
    """Whoever has the open link may have come from Prolific."""
    if study.max_participants and study.max_failed_checks == 0:
        raise InputError(
            "A study with an open link must allow at least 1 failed attention check, since Prolific lets you "
            "reject a participant only after two."
        )


def completion(reviewer: Reviewer, *, ended: bool) -> Completion:
    """For someone with nothing to review. Unless their part has `ended`, more may still come to them."""
    study = reviewer.study
    if not (study.completion_url or study.completion_code or study.incomplete_url or study.incomplete_code):
        return Completion()
    if missing := shortfall(reviewer):
        return Completion(study.incomplete_url, study.incomplete_code, missing) if ended else Completion()
    # Nobody waits out a pause for their code, and a paid participant does not wait on someone else's claim.
    need_not_wait = study.status == Study.Status.PAUSED or (reviewer.joined_at and not study.budget)
    if ended or (need_not_wait and reviewer.done_count):
        return Completion(study.completion_url, study.completion_code)
    return Completion()


def shortfall(reviewer: Reviewer) -> str:
    """Empty if they have earned completion.

    They must review the study's percentage of their share. If the work ran out while they were at it, their
    share is only what they were offered.
    """
    study = reviewer.study
    on_side_items = reviewer.assignments.filter(item__in=study.items.exclude(role=Item.Role.REGULAR))
    reviews = reviewer.done_count - on_side_items.filter(state=State.DONE).count()
    share = queue.expected_total(reviewer) - study.practice_items - study.attention_checks
    if reviewer.ran_out_at:
        skips = reviewer.assignments.filter(state=State.SKIPPED, item__role=Item.Role.REGULAR).count()
        share = min(share, max(reviews + skips, 1))
    if reviews < (needed := math.ceil(share * study.completion_percent / 100)):
        return f"Completing this study takes {counted(needed, 'review')}, and you gave {reviews:,}."
    if (allowed := study.max_failed_checks) is not None:
        allowed = max(allowed, 1) if reviewer.prolific_pid else allowed  # an earlier release took 0
        if (failed := on_side_items.checks().filter(Q(passed=False)).count()) > allowed:
            return f"You missed {counted(failed, 'attention check')}, and this study allows {allowed}."
    return ""


def note_running_out(reviewer: Reviewer) -> None:
    """For someone who has just found nothing to review. It does not count after a long absence."""
    study, now = reviewer.study, timezone.now()
    if reviewer.ran_out_at or reviewer.lapsed_at or study.status == Study.Status.CLOSED:
        return
    if study.status == Study.Status.PAUSED and (
        queries.IN_HAND(reviewer=reviewer.pk) or queue.may_get_more(reviewer)
    ):
        return
    lately = now - timedelta(minutes=study.claim_minutes)
    skipped = reviewer.assignments.filter(state=State.SKIPPED, shown_at__gt=lately)
    if (reviewer.active_at and reviewer.active_at > lately) or skipped.exists():
        reviewer.ran_out_at = now
        reviewer.save(update_fields=["ran_out_at"])
