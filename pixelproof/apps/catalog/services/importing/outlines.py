"""Rows in a form that is small enough to hold a whole dataset, and the same for stored, staged and read ones."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import attrgetter, itemgetter
from sys import intern
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.importing.staging import Staged, stated_kind
from pixelproof.formats.pairing import Wording
from pixelproof.formats.reading.rows import Reading
from pixelproof.formats.records import Record, content_hash

_JSON = ("accepted_answers", "extra", "more_images")
_FILED = ("profile", "experiment", "difficulty", "scene_key", "family", "seed", "decision", "scene")
_filed = attrgetter("profile", "experiment", "difficulty", "scene_id", "prompt_family", "seed", "decision")
_OUTLINED = (
    *("key", "content_hash", "unit", "precision", "answer", "accepted_answers", "tolerance", "task"),
    *("answer_kind", "defect", "extra", "source_file", "source_row", "source_part", *_FILED),
)
_WORDED = ("key", "image_id", "more_images", "question")


class RowOutline(NamedTuple):
    """It starts as a `pairing.Outline` does. The numbers are hashes, which hold only within one process."""

    id: str  # empty where the source has none
    content: int
    key: int
    task: str
    kind: str  # empty where the source states none
    filed: int  # the other fields by which studies and reports group it
    extra: int
    file: str
    row: int | None
    part: int | None

    @property
    def place(self) -> tuple[str, int | None, int | None]:
        return self.file, self.row, self.part

    def is_filed_as(self, stored: "RowOutline") -> bool:
        """Apart from its task."""
        return self.filed == stored.filed and self.kind in ("", stored.kind)


def of_stored(instances: QuerySet[Instance]) -> dict[int, RowOutline]:
    """By primary key."""
    return {pk: _outline(*values) for pk, *values in _values(instances, _OUTLINED)}


def of_staged(staged: Staged) -> dict[int, RowOutline]:
    """By position."""
    rows = {at: _outline(*values) for at, values in enumerate(_staged_values(staged, _OUTLINED))}
    return rows | {at: rows[at]._replace(id="") for at in staged.unnamed}


def of_reading(reading: Reading, record: Record, pixels: Sequence[str]) -> RowOutline:
    return _outline(
        *(record.id, content_hash(pixels, record.question, record.options), record.unit, record.precision),
        *(record.answer, record.accepted_answers, record.tolerance, record.task, stated_kind(record)),
        *(record.defect, json.dumps(record.extra), reading.file, reading.row, reading.part, *_filed(record)),
        "" if record.scene is None else json.dumps(record.scene),
    )


def stored_wordings(instances: QuerySet[Instance]) -> Iterator[tuple[int, Wording]]:
    return ((pk, _wording(*values)) for pk, *values in _values(instances, _WORDED))


def staged_wordings(staged: Staged) -> Iterator[tuple[int, Wording]]:
    return enumerate(_wording(*values) for values in _staged_values(staged, _WORDED))


def _values(instances: QuerySet[Instance], names: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    """After the primary key, as they are staged: with JSON as text."""
    columns = (Cast(name, TextField()) if name in _JSON else name for name in names)
    return instances.order_by("pk").values_list("pk", *columns).iterator(2000)


def _staged_values(staged: Staged, names: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    return map(itemgetter(*map(staged.columns.index, names)), staged.instances)


def _outline(*values: Any) -> RowOutline:
    """From the values of `_OUTLINED`."""
    key, content, unit, precision, answer, accepted, tolerance, task, kind, defect, extra, file, row, part = (
        values[:14]
    )
    answers = _listed(accepted) if isinstance(accepted, str) else tuple(accepted)
    asked, right = hash((content, unit, precision)), hash((answer, answers, tolerance))
    filed = _shared(hash(repr((bool(defect), *values[14:]))))
    return RowOutline(
        key, asked, _shared(right), intern(task), intern(kind), filed, _extra(extra), intern(file), row, part
    )


@lru_cache(maxsize=1024)
def _shared(number: int) -> int:
    """Most rows repeat a few, which then take their room once."""
    return number


@lru_cache(maxsize=64)
def _extra(text: str) -> int:
    """PostgreSQL stores JSON in an order of its own."""
    return hash(text if connection.vendor == "sqlite" else json.dumps(json.loads(text), sort_keys=True))


def _wording(key: str, image: str | None, more_images: str, question: str) -> Wording:
    return Wording(key, (image, *_listed(more_images)) if image else (), question)


@lru_cache(maxsize=1024)
def _listed(text: str) -> tuple[str, ...]:
    return tuple(json.loads(text))
