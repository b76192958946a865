"""The two steps of a review, and skipping. Each can be repeated safely: a repeat changes nothing."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import BigIntegerField, UUIDField
from django.utils import timezone

from pixelproof import answers
from pixelproof.apps.catalog.models import Instance
from pixelproof.errors import ConflictError, InputError
from review.models import Assignment, Item, Reviewer, Verdict
from review.models.assignments import FLAGS
from review.prepared import Load, Slot, insert, update
from review.services import claiming, slots

MAX_NOTE = 4000
State = Assignment.State
_OWN = Load(
    Assignment,
    lambda rows: rows.filter(reviewer=Slot("reviewer", BigIntegerField), key=Slot("key", UUIDField)),
    chain=["item", "instance"],
    defer=["scene", "extra"],
)

FORMS = {
    "choice": "one of the options",
    "integer": "a whole number",
    "sequence": "the items in order, with commas between them, or “none”",
    "set": "the items in any order, with commas between them, or “none”",
    "text": "a short text",
}


def own_assignment(*, reviewer: Reviewer, key: UUID) -> Assignment:
    """Raises Assignment.DoesNotExist for anyone else's."""
    for assignment in _OWN(reviewer=reviewer.pk, key=key):
        return assignment
    raise Assignment.DoesNotExist


@transaction.atomic
def lock_answer(*, reviewer: Reviewer, key: UUID, answer: str | None) -> Assignment:
    """Locks the blind answer for good. None is "I can't tell"."""
    assignment = _open(reviewer, key)
    instance = assignment.item.instance
    tidy = None if answer is None else answers.parse(answer, instance.answer_kind, instance.options)
    if answer is not None and tidy is None:
        raise InputError(f"That is not a possible answer. Give {FORMS[instance.answer_kind]}.")
    if assignment.answered_at:
        if not _same(tidy, assignment.answer, instance):
            raise ConflictError("An answer is already locked for this instance, and it cannot be changed.")
        return assignment
    claiming.require_not_closed(reviewer.study)
    if assignment.state == State.DONE:
        raise ConflictError("This review was imported without an answer.")
    if assignment.state == State.SKIPPED:
        raise ConflictError("You skipped this instance.")
    now = timezone.now()
    at_once = reviewer.study.reveal_batch == 1 or assignment.item.role == Item.Role.PRACTICE
    fields = {
        "state": State.ANSWERED,
        "answer": tidy,
        "answer_matches": _same(tidy, assignment.item.planted_answer or instance.answer, instance),
        "answered_at": now,
        "revealed_at": now if at_once else None,
        "expires_at": None,
        "seconds": _seconds(now, since=[assignment.shown_at, reviewer.active_at]),
    }
    if not update(assignment, fields, if_state=[State.SHOWN]):
        _take_back(assignment)
        update(assignment, fields)
    return assignment


def record_verdict(
    *,
    reviewer: Reviewer,
    key: UUID,
    flags: Collection[str],
    note: str = "",
    pin: tuple[float, float] | None = None,
    revision: int | None = None,
    owns_mistake: bool = True,
) -> Assignment:
    """Records or revises the verdict, in the caller's transaction; no flags means valid.

    `revision` is the one that the reviewer was looking at, so that a stale tab cannot undo a later verdict.
    Without `owns_mistake`, an answer that differs from the recorded one needs a flag.
    """
    assignment = _open(reviewer, key)
    if unknown := sorted(set(flags) - set(FLAGS)):
        raise InputError(f"There is no flag named {unknown[0]!r}. The flags are: {', '.join(FLAGS)}.")
    if pin and not all(0 <= share <= 1 for share in pin):
        raise InputError("A pin's x and y lie between 0 and 1.")
    if not assignment.answered_at:
        raise ConflictError("Answer the question before you give a verdict.")
    if not assignment.revealed_at:
        raise ConflictError("The verdict comes after the whole batch of answers is locked.")
    if not (flags or assignment.answer_matches or owns_mistake):
        raise InputError("The two answers differ. Choose “My mistake”, or flag what is wrong.")
    x, y = pin or (None, None)
    verdict = {f"flag_{flag}": flag in flags for flag in FLAGS}
    said = verdict | {"valid": not flags, "note": checked_text(note, "note"), "pin_x": x, "pin_y": y}
    if all(getattr(assignment, name) == value for name, value in said.items()):
        return assignment
    claiming.require_not_closed(reviewer.study)
    if revision not in (None, assignment.revision):
        raise ConflictError("You have already given this instance another verdict, perhaps in another tab.")
    now = timezone.now()
    fields = said | {"state": State.DONE, "submitted_at": now, "revision": assignment.revision + 1}
    if not assignment.revision:
        fields["seconds"] = (assignment.seconds or 0) + _seconds(
            now, since=[assignment.revealed_at, reviewer.active_at]
        )
        update(reviewer, {"done_count": reviewer.done_count + 1, "active_at": now})
    update(assignment, fields)
    insert(Verdict(assignment=assignment, submitted_at=now, **said))
    return assignment


give_verdict = transaction.atomic(record_verdict)


@transaction.atomic
def skip(*, reviewer: Reviewer, key: UUID, reason: str) -> None:
    """Passes the instance to someone else. It never comes back to this reviewer."""
    assignment = _open(reviewer, key)
    claiming.require_not_closed(reviewer.study)
    if assignment.state in (State.ANSWERED, State.DONE):
        raise ConflictError("Your answer is locked, so this instance cannot be skipped.")
    if not (reason := checked_text(reason, "reason")):
        raise InputError("Give a reason for the skip.")
    mine = reviewer.assignments.filter(item=assignment.item_id)
    live = mine.exclude(state=State.EXPIRED).first()
    if live is None:  # the claim had lapsed, and its slot is already back
        mine.filter(pk=assignment.pk).update(state=State.SKIPPED, skip_reason=reason)
    else:
        slots.release(live, among=mine, state=State.SKIPPED, skip_reason=reason)


def _open(reviewer: Reviewer, key: UUID) -> Assignment:
    claiming.lock(reviewer)
    assignment = own_assignment(reviewer=reviewer, key=key)
    if assignment.state == State.ABANDONED:
        raise ConflictError("The organiser has passed this instance on.")
    if not (assignment.shown_at or assignment.imported):
        raise ConflictError("This instance has not been shown to you yet.")
    return assignment


def _take_back(assignment: Assignment) -> None:
    """An answer that comes after its claim was released still counts if the item has room."""
    again = Assignment.objects.filter(item=assignment.item_id, reviewer=assignment.reviewer_id)
    needs_slot = assignment.item.role == Item.Role.REGULAR
    if again.exclude(state=State.EXPIRED).exists() or (needs_slot and not slots.take(assignment.item_id)):
        raise ConflictError(
            "This instance waited too long and was handed out again, so your answer was not kept."
        )


def _same(first: str | None, second: str | None, instance: Instance) -> bool:
    if first is None or second is None:
        return first is second
    return answers.same(first, second, instance.answer_kind, instance.options)


def _seconds(now: datetime, *, since: list[datetime | None]) -> float:
    """The time since the latest of these moments."""
    return max(0.0, (now - max(filter(None, since), default=now)).total_seconds())


def checked_text(text: str, name: str) -> str:
    text = text.replace("\r\n", "\n").strip()
    if len(text) > MAX_NOTE or "\0" in text:
        raise InputError(f"A {name} has at most {MAX_NOTE:,} characters, and no NUL among them.")
    return text
