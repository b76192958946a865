"""Brings ratings that were collected elsewhere into a study, as reviews."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils import timezone

from pixelproof import answers
from pixelproof.errors import InputError
from pixelproof.formats.ratings import Rating, list_problems
from review.models import Assignment, Item, Reviewer, Study, Verdict
from review.models.assignments import FLAGS
from review.services import claiming, log, slots
from review.services.reviewers import add_reviewer
from review.services.reviewing import checked_text

_VALID = {"valid", "ok"}
_FLAGGED = {"invalid", "flag", "flagged"}
_CANNOT_TELL = {"i can't tell", "can't tell", "cannot tell"}


@dataclass(frozen=True)
class Imported:
    imported: int
    already_there: int


@transaction.atomic
def import_ratings(*, study: Study, ratings: Sequence[Rating], actor: str) -> Imported:
    """All of them or none. A rating that the study already holds is passed over."""
    claiming.require_not_closed(study)
    slots.release_all(slots.lapsed().filter(reviewer__in=study.reviewers.all()))
    regular = study.items.filter(role=Item.Role.REGULAR).select_related("instance").defer("instance__scene")
    items = {item.instance.key: item for item in regular}
    reviewers = {reviewer.name.casefold(): reviewer for reviewer in study.reviewers.all()}
    problems, added = [], 0
    for rating in ratings:
        try:
            if rating.item not in items:
                raise InputError(f"the study has no instance with the id {rating.item!r}")
            if rating.reviewer.casefold() not in reviewers:
                # They reviewed elsewhere, so they get no working link and no share of the queue.
                outsider = add_reviewer(study=study, name=rating.reviewer, revoked_at=timezone.now())
                reviewers[rating.reviewer.casefold()] = outsider
            added += _store(rating, items[rating.item], reviewers[rating.reviewer.casefold()])
        except InputError as error:
            problems.append(f"row {rating.row}: {error}")
    if problems:
        raise InputError("Nothing was imported. " + list_problems(problems))
    for reviewer in reviewers.values():
        done = reviewer.assignments.filter(state=Assignment.State.DONE).count()
        Reviewer.objects.filter(pk=reviewer.pk).update(done_count=done)
    log.record(study=study, actor=actor, action="imported ratings", detail=f"{added} reviews")
    return Imported(added, len(ratings) - added)


def _store(rating: Rating, item: Item, reviewer: Reviewer) -> bool:
    verdict = _verdict(rating)
    fields = verdict | _answer(rating, item)
    if reviewer.excluded_at:
        raise InputError(f"{reviewer.name} is excluded from the study")
    if known := item.assignments.filter(reviewer=reviewer).exclude(state=Assignment.State.EXPIRED).first():
        if known.imported and all(
            getattr(known, name) == fields[name] for name in fields if name != "answered_at"
        ):
            return False
        raise InputError(f"{reviewer.name} already has other work on {rating.item!r}")
    if not slots.take(item.pk):
        raise InputError(f"{rating.item!r} already has all its reviews, or they are in hand")
    now = timezone.now()
    assignment = Assignment.objects.create(
        item=item,
        reviewer=reviewer,
        state=Assignment.State.DONE,
        imported=True,
        revision=1,
        submitted_at=now,
        **fields,
    )
    Verdict.objects.create(assignment=assignment, submitted_at=now, **verdict)
    return True


def _verdict(rating: Rating) -> dict[str, Any]:
    words = set(re.findall(r"\w+", rating.label.casefold()))
    # 0 and 1, or yes and no, could mean either "valid" or "flagged".
    if not words or not (words <= _VALID or words <= _FLAGGED | set(FLAGS)):
        raise InputError(f"the label {rating.label!r} is none of: valid, flagged, {', '.join(FLAGS)}")
    # JSON can hold half an emoji, where another tool cut a note short. No database can.
    note = checked_text(rating.extra.get("note", "").encode(errors="replace").decode(), "note")
    return {"valid": words <= _VALID, "note": note} | {f"flag_{flag}": flag in words for flag in FLAGS}


def _answer(rating: Rating, item: Item) -> dict[str, Any]:
    if not (typed := rating.extra.get("answer")):
        return {}
    kind, options = item.instance.answer_kind, item.instance.options
    if typed not in options and typed.casefold().replace("\u2019", "'") in _CANNOT_TELL:
        return {"answer": None, "answer_matches": False, "answered_at": timezone.now()}
    if (tidy := answers.parse(typed, kind, options)) is None:
        raise InputError(f"{typed!r} is not a possible answer to {rating.item!r}")
    matches = answers.same(tidy, item.instance.answer, kind, options)
    return {"answer": tidy, "answer_matches": matches, "answered_at": timezone.now()}
