"""Hands out assignments.

All that one reviewer does is put in order by a lock on their row, and a transaction takes at most one item's
slot, so two tabs cannot double a claim and two reviewers cannot deadlock.
"""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from pixelproof.errors import ConflictError
from review import queries
from review.models import Assignment, Reviewer, Study
from review.prepared import insert, update
from review.services import completion, queue, slots

State = Assignment.State


def unfinished(reviewer: Reviewer) -> list[Assignment]:
    return sorted(queries.UNFINISHED(reviewer=reviewer.pk), key=lambda each: each.pk)


def on_screen(assignments: list[Assignment]) -> Assignment | None:
    """Of a reviewer's unfinished assignments, the one to work on now: a verdict that is due comes first."""
    due = (each for each in assignments if each.state == State.ANSWERED and each.revealed_at)
    return next(due, None) or _first(assignments, State.SHOWN)


def next_assignment(*, reviewer: Reviewer) -> Assignment | None:
    """The same assignment until it is finished, then a new one; None when there is none for now."""
    if reviewer.study.status == Study.Status.CLOSED:
        return None
    with transaction.atomic():
        if found := _next(reviewer):
            return found
    # Lapsed claims are taken back only when someone needs them, so a slow reviewer rarely loses one.
    slots.release_all(slots.lapsed())
    queue.replenish(reviewer)
    with transaction.atomic():
        found = _next(reviewer)
        if not found and reviewer.study.status != Study.Status.CLOSED:
            found = _reveal(unfinished(reviewer))
        if not found:
            completion.note_running_out(reviewer)
        return found


def reserve_following(*, reviewer: Reviewer) -> Assignment | None:
    """One more assignment, so that its image can load ahead. Its clock starts when it is shown."""
    with transaction.atomic():
        lock(reviewer)
        return _first(unfinished(reviewer), State.RESERVED) or _claim(reviewer, state=State.RESERVED)


def move_up(reviewer: Reviewer) -> tuple[Assignment, Assignment | None] | None:
    """The usual step after a verdict: shows the reserved assignment, and reserves another.

    None where something else is due, which is for `next_assignment`. The caller holds the reviewer's lock.
    """
    mine, study = unfinished(reviewer), reviewer.study
    if study.status != Study.Status.OPEN or [each.state for each in mine] != [State.RESERVED]:
        return None
    return (mine[0], _claim(reviewer, state=State.RESERVED)) if _show(mine[0], study) else None


def lock(reviewer: Reviewer) -> None:
    """Until the transaction ends. It also brings the reviewer's counters, and a close, up to date."""
    ((reviewer.done_count, reviewer.active_at, reviewer.lapsed_at, revoked, excluded, frozen),) = (
        queries.LOCK(reviewer=reviewer.pk)
    )
    if frozen:
        reviewer.study.status = Study.Status.CLOSED
    if revoked or excluded:
        raise ConflictError("This link has been withdrawn.")


def require_not_closed(study: Study) -> None:
    if study.status == Study.Status.CLOSED:
        raise ConflictError("The study is closed.")


def _next(reviewer: Reviewer) -> Assignment | None:
    lock(reviewer)
    if reviewer.study.status == Study.Status.CLOSED:
        return None
    mine = unfinished(reviewer)
    current = on_screen(mine)
    if current and not (current.expires_at and current.expires_at < timezone.now()):
        return current
    if current and _show(current, reviewer.study):
        return current
    if sum(each.state == State.ANSWERED for each in mine) >= reviewer.study.reveal_batch:
        return _reveal(mine)
    reserved = _first(mine, State.RESERVED)
    if reserved and reviewer.study.status == Study.Status.OPEN and _show(reserved, reviewer.study):
        return reserved
    return _claim(reviewer, state=State.SHOWN)


def _claim(reviewer: Reviewer, *, state: str) -> Assignment | None:
    if reviewer.study.status != Study.Status.OPEN or not (item_id := queue.take_item(reviewer)):
        return None
    if (
        reviewer.ran_out_at
    ):  # more has come, so their share is no longer only what they were offered until then
        update(reviewer, {"ran_out_at": None})
    claimed = Assignment(
        item_id=item_id,
        reviewer=reviewer,
        state=state,
        shown_at=timezone.now() if state == State.SHOWN else None,
        expires_at=_deadline(reviewer.study),
    )
    return insert(claimed)


def _show(assignment: Assignment, study: Study) -> bool:
    """Starts the clock, unless the claim has just been taken back."""
    fields = {"state": State.SHOWN, "shown_at": timezone.now(), "expires_at": _deadline(study)}
    return update(assignment, fields, if_state=Assignment.HELD)


def _reveal(assignments: list[Assignment]) -> Assignment | None:
    """Opens the second step for a whole batch of locked answers, and returns the first."""
    batch = [each for each in assignments if each.state == State.ANSWERED and not each.revealed_at]
    now = timezone.now()
    for each in batch:
        each.revealed_at = now
    Assignment.objects.filter(pk__in=[each.pk for each in batch]).update(revealed_at=now)
    return on_screen(assignments)


def _first(assignments: list[Assignment], state: str) -> Assignment | None:
    return next((each for each in assignments if each.state == state), None)


def _deadline(study: Study) -> datetime:
    return timezone.now() + timedelta(minutes=study.claim_minutes)
