"""The two steps of a review, and skipping. Each can be repeated safely: a repeat changes nothing."""

import json
from collections.abc import Collection
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from pixelproof import answers
from pixelproof.answers import AnswerForm, Kind
from pixelproof.errors import ConflictError, InputError
from pixelproof.markup import counted
from review import queries, sketches
from review.models import Assignment, Item, Reviewer, Study, Verdict
from review.models.assignments import FLAGS
from review.models.categories import UNDER_FLAG
from review.prepared import insert, update
from review.services import claiming, decoys, earmarks, slots

MAX_NOTE = 4000
IMPOSSIBLE = "That is not a possible answer. "
State = Assignment.State


class StaleVerdictError(ConflictError):
    """The verdict has changed since the page was shown."""


def own_assignment(*, reviewer: Reviewer, key: UUID) -> Assignment:
    """Raises Assignment.DoesNotExist for anyone else's."""
    for assignment in queries.OWN(reviewer=reviewer.pk, key=key):
        return assignment
    raise Assignment.DoesNotExist


def read_answer(form: AnswerForm, answer: str | list[str] | None) -> str | None:
    """The tidy form that would be locked; None is "I can't tell". A list is the options chosen, or a list's items."""
    if isinstance(answer, list):
        answer = [_as_offered(each, form) for each in answer]
        if form.kind == Kind.MULTIPLE and not answer:
            raise InputError("Choose at least one option.")
        if form.kind == Kind.MULTIPLE and set(answer) <= set(form.options):
            return answers.joined(answer, form.options)
        is_listed = form.kind == Kind.MULTIPLE or (form.is_list and len(answer) == 1)  # ["12"] is one item
        answer = json.dumps(answer, ensure_ascii=False) if is_listed else ", ".join(answer) or answers.EMPTY
    if answer is None or (not form.options and answers.means_cannot_tell(answer)):
        return None
    if not (tidy := form.parse(_as_offered(answer, form))):
        raise InputError(IMPOSSIBLE + (form.problem(answer) or "That option is blank."))
    return tidy


def _as_offered(sent: str, form: AnswerForm) -> str:
    """A browser changes the line ends of an option that has several lines."""
    if "\n" not in sent or sent in form.options:
        return sent
    return next((each for each in form.options if each.splitlines() == sent.splitlines()), sent)


def record_answer(
    *, reviewer: Reviewer, key: UUID, answer: str | list[str] | None, flagging: bool = False
) -> Assignment:
    """Locks the blind answer for good, in the caller's transaction. None is "I can't tell".

    In a quick study an answer that matches ends the review, unless the reviewer is `flagging` something.
    """
    assignment = _open(reviewer, key)
    target = decoys.shown_target(assignment.item)
    tidy = read_answer(target.form, answer)
    if assignment.answered_at:
        if not _same(tidy, assignment.answer, target.form):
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
        "answer_matches": target.accepts(tidy) if assignment.item.has_label else None,
        "answered_at": now,
        "revealed_at": now if at_once else None,
        "expires_at": None,
        "seconds": _seconds(now, since=[assignment.shown_at, reviewer.active_at]),
    }
    if not update(assignment, fields, if_state=[State.SHOWN]):
        _take_back(assignment)
        update(assignment, fields)
    if reviewer.study.quick and not (flagging or _needs_second_step(reviewer, assignment)):
        _save_verdict(reviewer, assignment, {"valid": None}, now)
    return assignment


lock_answer = transaction.atomic(record_answer)


def _needs_second_step(reviewer: Reviewer, assignment: Assignment) -> bool:
    """In a quick study. Where there is no label, any answer but "I can't tell" ends the review."""
    if assignment.answer is None or assignment.answer_matches is False:
        return True
    return assignment.item.role == Item.Role.PRACTICE or bool(decoys.instruction(reviewer, assignment.item))


def record_verdict(
    *,
    reviewer: Reviewer,
    key: UUID,
    flags: Collection[str],
    note: str = "",
    pin: tuple[float, float] | None = None,
    revision: int | None = None,
    owns_mistake: bool = True,
    pin_image: int = 0,
    category: str = "",
    same_answer: bool = False,
    sketch: object = None,
) -> Assignment:
    """Records or revises the verdict, in the caller's transaction; no flags means valid.

    `revision` is the one that the reviewer was looking at, so that a stale tab cannot undo a later verdict.
    An answer that differs from the recorded one needs a flag, `owns_mistake` or `same_answer`. The last says that
    the two differ only in form. It is for the adjudicator, and changes neither the answer nor whether it matched.
    """
    assignment = _open(reviewer, key)
    said = _flagged(reviewer.study, flags, category) | {"note": checked_text(note, "note")}
    said |= _marked(reviewer.study, assignment, flags, pin, pin_image, sketch)
    if not assignment.answered_at:
        raise ConflictError("Answer the question before you give a verdict.")
    if not assignment.revealed_at:
        raise ConflictError("The verdict comes after the whole batch of answers is locked.")
    if same_answer and assignment.answer is None:
        raise InputError("“I can't tell” is not the same as the recorded answer.")
    if same_answer and "answer" in flags:
        raise InputError("The recorded answer cannot be both wrong and the same as yours. Choose one.")
    if (same_answer or "answer" in flags) and not assignment.item.has_label:
        raise InputError("This instance has no recorded answer.")
    if assignment.answer_matches is False and not (flags or owns_mistake or same_answer):
        raise InputError("The two answers differ. Choose “My mistake”, or flag what is wrong.")
    said["same_answer"] = same_answer and not assignment.answer_matches
    if all(getattr(assignment, name) == value for name, value in said.items()):
        return assignment
    claiming.require_not_closed(reviewer.study)
    if revision not in (None, assignment.revision):
        earlier = f"flagged: {', '.join(assignment.flags)}" if assignment.flags else "no flag"
        earlier += f"; note: “{assignment.note}”" if assignment.note else ""
        raise StaleVerdictError(
            f"You have already given another verdict, perhaps in another tab ({earlier})."
        )
    _save_verdict(reviewer, assignment, said, timezone.now())
    return assignment


def _save_verdict(reviewer: Reviewer, assignment: Assignment, said: dict[str, Any], now: datetime) -> None:
    changed = {name: value for name, value in said.items() if getattr(assignment, name) != value}
    fields = changed | {"state": State.DONE, "submitted_at": now, "revision": assignment.revision + 1}
    if not assignment.revision:
        fields["seconds"] = (assignment.seconds or 0) + _seconds(
            now, since=[assignment.revealed_at, reviewer.active_at]
        )
        update(reviewer, {"done_count": reviewer.done_count + 1, "active_at": now})
    update(assignment, fields)
    insert(Verdict(assignment=assignment, submitted_at=now, **said))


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
        earmarks.drop(assignment)
    else:
        slots.release(live, among=mine, state=State.SKIPPED, skip_reason=reason)


@transaction.atomic
def record_proof_shown(*, reviewer: Reviewer, key: UUID) -> None:
    """Keeps the time of the first look."""
    assignment = _open(reviewer, key)
    if not assignment.proof_shown_at:
        claiming.require_not_closed(reviewer.study)
        update(assignment, {"proof_shown_at": timezone.now()})


def _flagged(study: Study, flags: Collection[str], category: str) -> dict[str, Any]:
    """A verdict's fields that say what is wrong."""
    if unknown := sorted(set(flags) - set(FLAGS)):
        raise InputError(f"There is no flag named {unknown[0]!r}. The flags are: {', '.join(FLAGS)}.")
    if category and not study.categories:
        raise InputError("This study does not ask for categories.")
    if category and not any(category in UNDER_FLAG[flag] for flag in flags):
        offered = "; ".join(f"{flag}: {', '.join(under)}" for flag, under in UNDER_FLAG.items())
        raise InputError(f"A category goes with its flag ({offered}).")
    return {f"flag_{flag}": flag in flags for flag in FLAGS} | {"valid": not flags, "category": category}


def _marked(
    study: Study,
    assignment: Assignment,
    flags: Collection[str],
    pin: tuple[float, float] | None,
    pin_image: int,
    sketch: object,
) -> dict[str, Any]:
    """A verdict's fields that point at the images."""
    images = len(assignment.item.instance.image_ids)
    if pin and not all(0 <= share <= 1 for share in pin):
        raise InputError("A pin's x and y lie between 0 and 1.")
    if pin and pin_image not in range(images):
        raise InputError(f"A pin's image counts from 0, and this instance has {counted(images, 'image')}.")
    marks = sketches.checked(sketch, images=images)
    if marks and not study.scratch_layer:
        raise InputError("This study has no scratch layer.")
    if marks and not flags:
        raise InputError("A sketch is sent only with a flag.")
    x, y = pin or (None, None)
    return {"pin_x": x, "pin_y": y, "pin_image": pin_image if pin else 0, "sketch": marks}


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
    earmarks.drop(assignment)


def _same(first: str | None, second: str | None, form: AnswerForm) -> bool:
    if first is None or second is None:
        return first is second
    return form.key(first) == form.key(second)


def _seconds(now: datetime, *, since: list[datetime | None]) -> float:
    """The time since the latest of these moments."""
    return max(0.0, (now - max(filter(None, since), default=now)).total_seconds())


def checked_text(text: str, name: str) -> str:
    text = text.replace("\r\n", "\n").strip()
    if len(text) > MAX_NOTE or "\0" in text:
        raise InputError(f"A {name} has at most {MAX_NOTE:,} characters, and no NUL among them.")
    return text
