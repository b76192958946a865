"""The one module that decides what a reviewer may see.

Templates and serializers get these narrow objects and never a row, so nothing else can leak: not the world, the
instance's id, an imported column or another's work, and not the recorded answer before the reviewer's is locked.
"""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import BigIntegerField, QuerySet, UUIDField

from pixelproof.apps.catalog.models import StoredImage
from pixelproof.apps.catalog.services.images import shown_bytes
from review.models import Assignment, Item, Reviewer, Study
from review.prepared import Load, Select, Slot
from review.services import claiming, queue
from review.services.reviewing import FORMS

_ASKED = Select(
    lambda: Item.objects.filter(pk=Slot("item", BigIntegerField)).values_list(
        "instance__question", "instance__options", "instance__answer_kind", "role"
    )
)
_IMAGE = Load(
    StoredImage,
    lambda rows: rows.filter(
        instances__items__assignments__key=Slot("key", UUIDField),
        instances__items__assignments__reviewer=Slot("reviewer", BigIntegerField),
    ),
)


@dataclass(frozen=True)
class Brief:
    """What anyone with a link may know about a study."""

    title: str
    guidelines: str
    status: str
    reveal_batch: int


@dataclass(frozen=True)
class Seat:
    """Who is reviewing, and how far they are."""

    name: str
    token: str
    done: int
    total: int


@dataclass(frozen=True)
class Question:
    """The first step. An attention check looks like any other."""

    assignment: UUID
    question: str
    options: tuple[str, ...]
    answer_kind: str
    answer_form: str
    practice: bool


@dataclass(frozen=True)
class Reveal:
    """The second step."""

    asked: Question
    answer: str | None
    recorded_answer: str
    matches: bool
    flags: tuple[str, ...]
    note: str
    pin: tuple[float, float] | None
    revision: int


@dataclass(frozen=True)
class Rest:
    """Why there is nothing to review: finished, paused or closed; or more may come.

    That is waiting where the rest are held by others, and choosing where a targeted study has yet to decide.
    """

    reason: str
    completion_url: str = ""
    completion_code: str = ""


@dataclass(frozen=True)
class PastReview:
    assignment: UUID
    question: str
    answer: str | None
    flags: tuple[str, ...]
    submitted_at: datetime | None


def brief(study: Study) -> Brief:
    return Brief(study.title or "Review", study.guidelines, study.status, study.reveal_batch)


def seat(reviewer: Reviewer, *, finished: bool = False) -> Seat:
    done = reviewer.done_count
    return Seat(
        reviewer.name,
        reviewer.token,
        done,
        done if finished else max(queue.expected_total(reviewer), done + 1),
    )


def question(assignment: Assignment) -> Question:
    if not assignment.shown_at:
        raise Assignment.DoesNotExist("Of a reserved assignment, only the image may be seen.")
    if Assignment.item.is_cached(assignment):  # as it is when an answer has just been locked
        instance, role = assignment.item.instance, assignment.item.role
        text, options, kind = instance.question, instance.options, instance.answer_kind
    else:
        ((text, options, kind, role),) = _ASKED(item=assignment.item_id)
    return Question(assignment.key, text, tuple(options), kind, FORMS[kind], role == Item.Role.PRACTICE)


def reveal(assignment: Assignment) -> Reveal | None:
    """None until the reviewer's own answer is locked and the study no longer holds the second step back."""
    if not (assignment.answered_at and assignment.revealed_at):
        return None
    return Reveal(
        asked=question(assignment),
        answer=assignment.answer,
        recorded_answer=assignment.item.planted_answer or assignment.item.instance.answer,
        matches=bool(assignment.answer_matches),
        flags=tuple(assignment.flags),
        note=assignment.note,
        pin=assignment.pin,
        revision=assignment.revision,
    )


def rest(reviewer: Reviewer) -> Rest:
    study = reviewer.study
    if study.status == Study.Status.PAUSED:
        return Rest("paused")
    if study.status == Study.Status.OPEN and queue.may_get_more(reviewer):
        reason = "choosing" if study.budget else "waiting"
        # A paid participant must not have to wait on someone else's claim for their code.
        earned = reviewer.joined_at and reviewer.done_count and not study.budget
        return Rest(reason, study.completion_url, study.completion_code) if earned else Rest(reason)
    reason = "finished" if study.status == Study.Status.OPEN else "closed"
    return Rest(reason, study.completion_url, study.completion_code)


def has_nothing_left(reviewer: Reviewer) -> bool:
    """Whether the reviewer has begun and nothing more can come to them."""
    return (
        bool(reviewer.done_count) and not queue.may_get_more(reviewer) and not claiming.unfinished(reviewer)
    )


def image(reviewer: Reviewer, key: UUID) -> tuple[bytes, str]:
    """The pixels of one of the reviewer's own assignments, without metadata, and their media type."""
    for found in _IMAGE(reviewer=reviewer.pk, key=key):
        return shown_bytes(found), found.shown_type
    raise Assignment.DoesNotExist


def own_reviews(reviewer: Reviewer) -> QuerySet[Assignment]:
    """Latest first. Hand a page of them to `past_review`."""
    done = reviewer.assignments.filter(state=Assignment.State.DONE, imported=False)
    return done.select_related("item__instance").order_by("-pk")


def past_review(assignment: Assignment) -> PastReview:
    text = assignment.item.instance.question
    return PastReview(
        assignment.key, text, assignment.answer, tuple(assignment.flags), assignment.submitted_at
    )
