"""Reads the columns that an instance's label rests on, which is several times faster than loading instances."""

import json
from collections.abc import Iterator
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from pixelproof.answers import AnswerForm
from pixelproof.apps.catalog.models import Instance, form_of
from pixelproof.apps.catalog.services.standings import Subject, subject
from pixelproof.markup import task_noun

_LISTS = ("options", "accepted_answers", "added_answers")


class LabelRow(NamedTuple):
    """The fields are those of `Instance`. `_LISTS` come first."""

    options: list[str]
    accepted_answers: list[str]
    added_answers: list[str]
    id: int
    key: str
    dataset_id: int
    version_id: int | None
    task: str
    scene_key: str
    image_id: str | None
    family: str
    decision: str
    defect: str
    draft_id: int | None
    supersedes_id: int | None
    added_in: int
    retired_in: int
    change: str
    ruling: str
    corrected_answer: str
    answer: str
    answer_kind: str
    unit: str
    precision: int | None
    tolerance: float | None
    question: str

    @classmethod
    def of(cls, instance: Instance) -> "LabelRow":
        return cls._make(_values(instance))

    @property
    def task_noun(self) -> str:
        return task_noun(generated=self.version_id is not None)

    @property
    def pk(self) -> int:
        return self.id

    @property
    def form(self) -> AnswerForm:
        return form_of(self)

    @property
    def subject(self) -> Subject:
        return subject(version_id=self.version_id, dataset_id=self.dataset_id, task=self.task)


_values = attrgetter(*LabelRow._fields)


def label_rows(instances: QuerySet[Instance]) -> Iterator[LabelRow]:
    """Most rows repeat a few lists, so each is decoded once, and shared."""
    lists = (Cast(name, TextField()) for name in _LISTS)
    rows = instances.values_list(*lists, *LabelRow._fields[len(_LISTS) :])
    decoded = cache(json.loads)
    # A few at a time: with hundreds of classes, the texts of all the rows' options would not fit in memory.
    read = rows.iterator(chunk_size=2000)
    return iter([LabelRow._make((decoded(a), decoded(b), decoded(c), *rest)) for a, b, c, *rest in read])
