"""Brings ratings that were collected elsewhere into a study, as reviews."""

import re
import uuid
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from django.db import IntegrityError, transaction
from django.db.models import F, Max
from django.utils import timezone

from pixelproof.answers import means_cannot_tell
from pixelproof.errors import ConflictError, InputError
from pixelproof.formats.ratings.params import ReadRatings
from pixelproof.formats.ratings.reader import HowRead, read_ratings
from pixelproof.formats.ratings.table import Rating, item_key, list_problems, reviewer_key
from pixelproof.infrastructure.batches import in_batches
from pixelproof.infrastructure.planning import refresh_statistics
from pixelproof.markup import counted
from review.models import Assignment, Item, Reviewer, Study, Verdict
from review.models.assignments import FLAGS
from review.prepared import insert_many
from review.services import claiming, log, slots
from review.services.reviewers import add_reviewer, check_name, hold_unclosed
from review.services.reviewing import checked_text

State = Assignment.State
_ROWS_AT_ONCE = 2000
_NEW_REVIEWERS_AT_ONCE = 100
_VERDICT = ("valid", "note", "same_answer", *(f"flag_{flag}" for flag in FLAGS))
_SAID = (*_VERDICT, "answer", "answer_matches")
_VALID = {"valid", "ok"}
_FLAGGED = {"invalid", "flag", "flagged"}


@dataclass(frozen=True)
class Imported:
    imported: int
    already_there: int
    categories: Sequence[str]  # the labels found in the file
    read: HowRead

    def __str__(self) -> str:
        return (
            f"{self.read.sentence}\nImported {counted(self.imported, 'review')}; {self.already_there:,} already "
            f"there. Labels found: {', '.join(self.categories)}."
        )

    def as_json(self) -> dict[str, Any]:
        counts = {"imported": self.imported, "already_there": self.already_there}
        return counts | {"categories": self.categories} | self.read.as_json()


class _Review(NamedTuple):
    item_id: int
    reviewer: str
    said: dict[str, Any]  # by the names in `_SAID`


def import_file(*, study: Study, params: ReadRatings, actor: str) -> Imported:
    table, read = read_ratings(params, extras=True)
    if read.is_nameless:
        raise InputError("A study needs to know who gave each rating, and this table does not say.")
    stored = _import_ratings(study, table.ratings(), actor)
    return Imported(stored, len(table.row) - stored, table.labels, read)


def _import_ratings(study: Study, ratings: Sequence[Rating], actor: str) -> int:
    """One bad row imports nothing. A rating that the study already holds is passed over.

    Every row is checked first, and they are then stored in batches, so that no reviewer waits for long. If that
    is cut short, importing the file again adds the rest.
    """
    claiming.require_not_closed(study)
    slots.release_all(slots.lapsed().filter(reviewer__study=study))
    reviewers: dict[str, Reviewer] = {}
    for person in study.reviewers.all():
        if (twin := reviewers.setdefault(reviewer_key(person.name), person)) is not person:
            raise InputError(
                f"A file cannot tell the reviewers {twin.name!r} and {person.name!r} apart. Rename one."
            )
    new = _checked(study, ratings, reviewers)
    outsiders = {reviewer_key(each.reviewer): each.reviewer for each in reversed(new)}
    names = [
        outsiders[key]
        for key in dict.fromkeys(reviewer_key(each.reviewer) for each in new)
        if key not in reviewers
    ]
    for some in in_batches(names, _NEW_REVIEWERS_AT_ONCE):
        with transaction.atomic():
            for (
                name
            ) in some:  # they reviewed elsewhere, so they get no working link and no share of the queue
                reviewers[reviewer_key(name)] = add_reviewer(
                    study=study, name=name, revoked_at=timezone.now()
                )
    stored = 0
    try:
        for batch in in_batches(new, _ROWS_AT_ONCE):
            _store(study, batch, reviewers)
            stored += len(batch)
    except (ConflictError, IntegrityError):
        raise ConflictError(
            f"The study changed during the import, which stopped after {counted(stored, 'review')}. Pause the "
            "study and import the file again: what is already there is passed over."
        ) from None
    finally:
        if stored or not new:
            log.record(study=study, actor=actor, action="imported ratings", detail=counted(stored, "review"))
    refresh_statistics(Assignment, written=stored)
    return stored


def _checked(study: Study, ratings: Sequence[Rating], reviewers: dict[str, Reviewer]) -> list[_Review]:
    """Those that the study does not hold yet."""
    regular = study.items.filter(role=Item.Role.REGULAR)
    ids, rows = study.former_ids, regular.values_list("instance", "instance__key", "pk", "open_slots")
    items = {ids.get(instance, key): rest for instance, key, *rest in rows}
    if unknown := {each.item for each in ratings} - set(items):  # they may differ in their characters' width
        alike = defaultdict(list)
        for key, item in items.items():
            alike[item_key(key)].append(item)
        items |= {typed: found[0] for typed in unknown if len(found := alike[item_key(typed)]) == 1}
    answered = {items[each.item][0] for each in ratings if each.item in items and each.extra.get("answer")}
    shown = Item.objects.select_related("instance__dataset").defer("instance__scene").in_bulk(answered)
    raters = {
        reviewers[name].pk: name for each in ratings if (name := reviewer_key(each.reviewer)) in reviewers
    }
    work = Assignment.objects.filter(reviewer__in=raters).exclude(state=State.EXPIRED)
    known = {
        (item, raters[reviewer]): imported and dict(zip(_SAID, said, strict=True))
        for item, reviewer, imported, *said in work.values_list("item", "reviewer", "imported", *_SAID)
    }
    taken: Counter[int] = Counter()
    new, problems = [], []
    for rating in ratings:
        try:
            if rating.item not in items:
                raise InputError(f"the study has no instance with the id {rating.item!r}")
            check_name(rating.reviewer)
            (item_id, open_slots), who = items[rating.item], reviewer_key(rating.reviewer)
            if who in reviewers and reviewers[who].excluded_at:
                raise InputError(f"{rating.reviewer} is excluded from the study")
            said = _verdict(f"{rating.label} {rating.extra.get('flags', '')}".strip()) | {
                "note": _note(rating)
            }
            said |= {
                "same_answer": rating.extra.get("same_answer") == "1",
                "answer": None,
                "answer_matches": None,
            }
            if typed := rating.extra.get("answer"):
                said |= _answer(typed, shown[item_id], rating.item)
            if (item_id, who) in known:
                if known[item_id, who] != said:
                    raise InputError(f"{rating.reviewer} already has other work on {rating.item!r}")
                continue
            if taken[item_id] >= open_slots:
                raise InputError(f"{rating.item!r} already has all its reviews, or they are in hand")
            taken[item_id] += 1
            known[item_id, who] = said
            new.append(_Review(item_id, rating.reviewer, said))
        except InputError as error:
            problems.append(f"row {rating.row}: {error}")
    if problems:
        raise InputError("Nothing was imported. " + list_problems(problems))
    return new


def _store(study: Study, batch: list[_Review], reviewers: dict[str, Reviewer]) -> None:
    now = timezone.now()
    rows = [
        {
            "key": uuid.uuid4(),
            "item_id": item_id,
            "reviewer_id": reviewers[reviewer_key(name)].pk,
            "answered_at": None if said["answer"] is said["answer_matches"] is None else now,
            **said,
        }
        for item_id, name, said in batch
    ]
    items_by_count = defaultdict(list)
    for item_id, count in Counter(each.item_id for each in batch).items():
        items_by_count[count].append(item_id)
    with transaction.atomic():
        hold_unclosed(study)
        for pk, count in sorted(Counter(row["reviewer_id"] for row in rows).items()):
            if not Reviewer.objects.filter(pk=pk, excluded_at=None).update(
                done_count=F("done_count") + count
            ):
                raise ConflictError
        for count, ids in items_by_count.items():
            free = Item.objects.filter(pk__in=ids, open_slots__gte=count)
            if free.update(open_slots=F("open_slots") - count) < len(ids):
                raise ConflictError
        last = Assignment.objects.aggregate(last=Max("pk"))["last"] or 0
        insert_many(Assignment, rows, state=State.DONE.value, imported=True, revision=1, submitted_at=now)
        pks = dict(Assignment.objects.filter(pk__gt=last).values_list("key", "pk"))
        verdicts = (
            {"assignment_id": pks[row["key"]]} | {name: row[name] for name in _VERDICT} for row in rows
        )
        insert_many(Verdict, verdicts, submitted_at=now)


@lru_cache(maxsize=256)
def _verdict(label: str) -> dict[str, Any]:
    words = set(re.findall(r"\w+", label.casefold()))
    # 0 and 1, or yes and no, could mean either "valid" or "flagged".
    if not words or not (words <= _VALID or words <= _FLAGGED | set(FLAGS)):
        raise InputError(f"the label {label!r} is none of: valid, flagged, {', '.join(FLAGS)}")
    return {"valid": words <= _VALID} | {f"flag_{flag}": flag in words for flag in FLAGS}


def _note(rating: Rating) -> str:
    # JSON can hold half an emoji, where another tool cut a note short. No database can.
    return checked_text(rating.extra.get("note", "").encode(errors="replace").decode(), "note")


def _answer(typed: str, item: Item, name: str) -> dict[str, Any]:
    target, tidy = item.target, None
    cannot_tell = typed not in target.form.options and means_cannot_tell(typed)
    if not cannot_tell and (tidy := target.form.parse(typed)) is None:
        raise InputError(f"{typed!r} is not a possible answer to {name!r}")
    return {"answer": tidy, "answer_matches": target.accepts(tidy) if item.has_label else None}
