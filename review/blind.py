"""The one module that decides what a reviewer may see.

Templates and serializers get these narrow objects and never a row, so nothing else can leak: not the world, the
instance's id, an imported column or another's work, and not the recorded answer before the reviewer's is locked.
"""

import logging
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from pixelproof.answers import AnswerForm
from pixelproof.apps.catalog.models import Instance, StoredImage
from pixelproof.apps.catalog.services import proofs
from pixelproof.apps.catalog.services.images import shown_bytes
from pixelproof.errors import ConflictError
from review import queries
from review.models import Assignment, Item, Reviewer, Study
from review.services import claiming, decoys, queue, reviewing
from review.services.completion import completion
from review.sketches import Sketch

_log = logging.getLogger(__name__)

# An image travels with the page only if it delays that less than a request would. Larger ones are not even read.
_SMALL_IMAGE_PIXELS, _SMALL_IMAGE_BYTES = 512 * 512, 50_000


class ImageMissingError(Exception):
    """The image's file is gone from the store. The message is for the reviewer."""


@dataclass(frozen=True)
class Brief:
    """What anyone with a link may know about a study."""

    title: str
    guidelines: str
    status: str
    reveal_batch: int
    scratch_layer: bool
    categories: bool
    quick: bool


@dataclass(frozen=True)
class Seat:
    """Who is reviewing, and how far they are."""

    name: str
    token: str
    done: int
    total: int
    answered: int  # locked answers of a reveal batch, which wait for their verdicts
    is_preview: bool

    @property
    def steps(self) -> int:
        """A review has two."""
        return 2 * self.done + self.answered

    @property
    def total_steps(self) -> int:
        return 2 * self.total or 1


@dataclass(frozen=True)
class Question:
    """The first step. An attention check looks like any other."""

    assignment: UUID
    question: str
    options: tuple[str, ...]
    answer_kind: str
    answer_form: str  # completes "Give ..."
    practice: bool
    images: int  # how many
    unit: str
    precision: int | None
    tolerance: float | None


@dataclass(frozen=True)
class Reveal:
    """The second step."""

    asked: Question
    answer: str | None
    recorded_answer: str | None  # None where the instance has no label, and then `matches` is None too
    matches: bool | None
    flags: tuple[str, ...]
    note: str
    pin: tuple[float, float] | None
    revision: int
    also_accepted: tuple[str, ...]
    has_proof: bool
    pin_image: int
    category: str
    same_answer: bool
    sketch: Sketch | None
    instruction: str
    has_verdict: bool


@dataclass(frozen=True)
class Rest:
    """Why there is nothing to review.

    The reviewer's part has ended if the reason is "finished", "closed" or "lapsed" (their place went to someone
    else). More may come if it is "paused", "waiting" (others hold the rest) or "choosing" (a targeted study has
    yet to decide).
    """

    reason: str
    completion_url: str = ""
    completion_code: str = ""
    shortfall: str = ""  # why they have not earned completion; the link and the code are then the second pair

    @property
    def has_ended(self) -> bool:
        return self.reason in ("finished", "closed", "lapsed")


@dataclass(frozen=True)
class PastReview:
    assignment: UUID
    question: str
    answer: str | None
    flags: tuple[str, ...]
    submitted_at: datetime | None
    has_image: bool
    same_answer: bool
    matches: bool | None
    has_verdict: bool


def brief(study: Study) -> Brief:
    return Brief(
        study.title or "Review",
        study.guidelines,
        study.status,
        study.reveal_batch,
        study.scratch_layer,
        study.categories,
        study.quick,
    )


def seat(reviewer: Reviewer, *, finished: bool = False) -> Seat:
    done, answered, total = queue.position(reviewer)
    return Seat(
        reviewer.name, reviewer.token, done, done if finished else total, answered, reviewer.is_preview
    )


def question(assignment: Assignment) -> Question:
    if not assignment.shown_at:
        raise Assignment.DoesNotExist("Of a reserved assignment, only the image may be seen.")
    if Assignment.item.is_cached(assignment):  # as it is when an answer has just been locked
        instance, role = assignment.item.instance, assignment.item.role
        form, images = instance.form, len(instance.image_ids)
    else:
        ((role, first, more, kind, options, *conditions),) = queries.ASKED(item=assignment.item_id)
        form, images = AnswerForm(kind, tuple(options), *conditions), bool(first) + len(more)
    return Question(
        assignment=assignment.key,
        question=form.question,
        options=form.options,
        answer_kind=form.kind,
        answer_form=form.wanted,
        practice=role == Item.Role.PRACTICE,
        images=images,
        unit=form.unit,
        precision=form.precision,
        tolerance=form.tolerance,
    )


def reading(reviewer: Reviewer, key: UUID, text: str | list[str] | None) -> str | None:
    """How typed text would be locked. It is read by the question's form, which holds no answer."""
    assignment = reviewing.own_assignment(reviewer=reviewer, key=key)
    if not assignment.shown_at:
        raise Assignment.DoesNotExist("Of a reserved assignment, only the image may be seen.")
    return reviewing.read_answer(assignment.item.instance.form, text)


def reveal(reviewer: Reviewer, assignment: Assignment) -> Reveal | None:
    """None until the reviewer's own answer is locked and the study no longer holds the second step back."""
    if not (assignment.answered_at and assignment.revealed_at):
        return None
    item = assignment.item
    target = decoys.shown_target(item)
    return Reveal(
        asked=question(assignment),
        answer=assignment.answer,
        recorded_answer=target.answer if item.has_label else None,
        matches=assignment.answer_matches,
        flags=tuple(assignment.flags),
        note=assignment.note,
        pin=assignment.pin,
        revision=assignment.revision,
        also_accepted=tuple(filter(target.accepts, target.accepted[1:])),  # a lone vote is not right
        has_proof=reviewer.study.proofs and not item.shown_answer and proofs.has_proof(item.instance),
        pin_image=assignment.pin_image,
        category=assignment.category,
        same_answer=assignment.same_answer,
        sketch=assignment.sketch,
        instruction=decoys.instruction(reviewer, item),
        has_verdict=assignment.valid is not None,
    )


def proof(reviewer: Reviewer, key: UUID) -> list[dict[str, Any]]:
    """The marks that prove a world's answer, after the reveal only. The look is recorded before they leave.

    An attention check gets its scene's true proof, so it looks like any instance whose recorded answer is wrong.
    """
    if marks := proofs.proof_of(_proved(reviewer, key)):
        reviewing.record_proof_shown(reviewer=reviewer, key=key)
    return marks


def proof_for_preview(reviewer: Reviewer, key: UUID) -> Callable[[], list[dict[str, Any]]]:
    """To be called once the preview's transaction has ended, or world code would hold up real reviewers."""
    if not reviewer.is_preview:
        raise ConflictError("A reviewer's look at a proof must be recorded.")
    return partial(proofs.proof_of, _proved(reviewer, key))


def _proved(reviewer: Reviewer, key: UUID) -> Instance:
    assignment = reviewing.own_assignment(reviewer=reviewer, key=key)
    if (shown := reveal(reviewer, assignment)) is None:
        raise ConflictError("A proof comes only after the recorded answer has been shown.")
    if not shown.has_proof:
        raise ConflictError("No proof is offered for this instance.")
    return assignment.item.instance


def rest(reviewer: Reviewer) -> Rest:
    study = reviewer.study
    if study.status == Study.Status.CLOSED:
        reason = "closed"
    elif reviewer.lapsed_at:
        reason = "lapsed"
    elif study.status == Study.Status.PAUSED and (not reviewer.ran_out_at or queue.may_get_more(reviewer)):
        reason = "paused"
    elif queue.may_get_more(reviewer):
        reason = "choosing" if study.budget else "waiting"
    else:
        reason = "finished"
    earned = completion(reviewer, ended=Rest(reason).has_ended)
    return Rest(reason, earned.url, earned.code, earned.shortfall)


def has_nothing_left(reviewer: Reviewer) -> bool:
    """Whether the reviewer has begun and nothing more can come to them."""
    return (
        bool(reviewer.done_count) and not queue.may_get_more(reviewer) and not claiming.unfinished(reviewer)
    )


def must_rest(reviewer: Reviewer, unfinished: list[Assignment]) -> bool:
    """Whether "Continue" would only lead to the page that `rest` describes, so that it should be shown at once."""
    if any(each.state != Assignment.State.RESERVED for each in unfinished):
        return False
    if reviewer.study.status != Study.Status.OPEN or reviewer.lapsed_at:
        return True
    return not unfinished and reviewer.assignments.exists() and not queue.has_work(reviewer)


def image(reviewer: Reviewer, key: UUID, number: int = 1) -> tuple[bytes, str]:
    """The pixels of an image of the reviewer's own assignment, without metadata, and their media type."""
    if number == 1:
        found = queries.FIRST_IMAGE(reviewer=reviewer.pk, key=key)
    else:
        ids = reviewing.own_assignment(reviewer=reviewer, key=key).item.instance.image_ids
        found = list(StoredImage.objects.filter(pk__in=ids[number - 1 : number]))
    if not found:
        raise Assignment.DoesNotExist
    try:
        return shown_bytes(found[0]), found[0].shown_type
    except FileNotFoundError:
        _log.error("The file of the image %s is missing.", found[0].pk)
        raise ImageMissingError("This image's file is missing on the server. Skip the instance.") from None


def small_image(reviewer: Reviewer, key: UUID) -> str:
    """An assignment's first image as a data URL, if it is so small that a request would cost more than its pixels."""
    for found in queries.FIRST_IMAGE(reviewer=reviewer.pk, key=key):
        if found.width * found.height <= _SMALL_IMAGE_PIXELS:
            with suppress(FileNotFoundError):  # The page then asks for it, and is told.
                if len(data := shown_bytes(found)) <= _SMALL_IMAGE_BYTES:
                    return f"data:{found.shown_type};base64,{b64encode(data).decode()}"
    return ""


def own_reviews(reviewer: Reviewer) -> QuerySet[Assignment]:
    """Latest first. Hand a page of them to `past_review`."""
    done = reviewer.assignments.filter(state=Assignment.State.DONE, imported=False)
    return done.select_related("item__instance").order_by("-pk")


def past_review(assignment: Assignment) -> PastReview:
    instance = assignment.item.instance
    return PastReview(
        assignment=assignment.key,
        question=instance.question,
        answer=assignment.answer,
        flags=tuple(assignment.flags),
        submitted_at=assignment.submitted_at,
        has_image=bool(instance.image_ids),
        same_answer=assignment.same_answer,
        matches=assignment.answer_matches,
        has_verdict=assignment.valid is not None,
    )
