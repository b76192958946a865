"""A dataset's instances, and how each model did on them, as arrays: what large reports are counted from."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache, cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from django.db import connection
from django.db.models import BigIntegerField, Case, F, QuerySet, TextField, Value, When
from django.db.models.functions import Cast, Coalesce, Concat, NullIf
from numpy.typing import NDArray

from pixelproof.answers import Kind, common_key
from pixelproof.answers.metrics import Metric
from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.answer_keys import answer_keys
from pixelproof.apps.catalog.services.standings import settled_statuses
from pixelproof.apps.evaluations.models import Response
from pixelproof.apps.evaluations.services.scored_instances import (
    ScoredInstance,
    flipped,
    ruled_instances,
    scored_instances,
)
from pixelproof.infrastructure.columns import (
    Column,
    ListLength,
    coded,
    columns,
    integers,
    packed_columns,
    unpacked,
)
from pixelproof.stats.ratings import Codes, Floats
from pixelproof.vlm.replies import Status

CHANCE = "chance"  # among the fields to read, if `chance` is wanted
# What chance depends on, in one column: the number of options, after a minus where several may be right. Without
# options it is the answer's kind, a space and the answer.
_OPTIONS = ListLength("options")
_GUESS: Any = Coalesce(
    Cast(NullIf(Case(When(answer_kind=Kind.MULTIPLE, then=-_OPTIONS), default=_OPTIONS), 0), TextField()),
    Concat("answer_kind", Value(" "), "answer", output_field=TextField()),
)


class InstanceArrays:
    """Each array has an entry for every instance, in the dataset's order. `more` names further fields to read."""

    def __init__(self, dataset: Dataset, more: Sequence[str] = ()) -> None:
        self.dataset = dataset
        names = [name for name in ("task", *more) if name not in ("pk", "version")]
        fields = {name: _GUESS if name == CHANCE else name for name in names}
        version = Coalesce("version", 0, output_field=BigIntegerField())
        pks, versions, *others = packed_columns(dataset.instances.all(), "pk", version, *fields.values())
        self._read = dict(zip(fields, map(unpacked, others), strict=True))
        ids = integers(pks)
        self._order = ids.argsort(kind="stable")
        self.ids = ids[self._order]
        self.tasks, self.task = self.coded("task")
        self.version: Codes = integers(versions).astype(np.intp)[self._order]

        # A world is a version of a task. They are numbered by name, and `first` has an instance of each.
        both = self.task * (self.version.max(initial=0) + 1) + self.version
        _, self.first, self.world = np.unique(both, return_index=True, return_inverse=True)
        statuses = settled_statuses(dataset)
        subjects = zip(self.version[self.first].tolist(), self.task[self.first].tolist(), strict=True)
        found = [statuses.get(version or self.tasks[task], "open") for version, task in subjects]
        self.standing = np.array(found, dtype=object)  # of each world

        ruled = list(ruled_instances(dataset).values())
        self.ruled: dict[int, ScoredInstance] = {
            item.id: item for item in compress(ruled, self.locate([item.id for item in ruled])[1])
        }
        self.invalid = np.isin(self.ids, [item.id for item in self.ruled.values() if item.invalid])
        self.counted = ~np.isin(self.ids, [item.id for item in self.ruled.values() if item.label.left_out])

    def coded(self, field: str, *, key: Any = None) -> tuple[list[Any], Codes]:
        names, codes = coded(self._read[field], key=key)
        return names, codes[self._order]

    def locate(self, ids: Sequence[int] | NDArray[np.int64]) -> tuple[Codes, NDArray[np.bool_]]:
        """The places of those ids that are the dataset's, and which those are."""
        wanted = np.asarray(ids, np.int64)
        places = self.ids.searchsorted(wanted)
        held = np.append(self.ids, -1)[places] == wanted
        return places[held], held

    def read(self, rows: QuerySet[Instance], *fields: Any) -> tuple[Codes, list[list[Any]]]:
        """Further columns of some instances, with their places. One that came since the first reading is left out."""
        ids, *found = columns(rows, "pk", *fields)
        places, held = self.locate(ids)
        return places, found if held.all() else [[each[at] for at in np.flatnonzero(held)] for each in found]

    @cached_property
    def chance(self) -> Floats:
        """Without options, chance is a uniform guess among the answers that the world has in this dataset."""
        texts, guess = self.coded(CHANCE)
        choices = np.array([_choices(text) for text in texts], float)[guess]
        for at, item in zip(self.ids.searchsorted(list(self.ruled)), self.ruled.values(), strict=True):
            if not item.label.form.options:
                guess[at] = len(texts)
                texts.append(f"{item.label.form.kind} {item.label.answer}")
        meaning = self._meanings(texts, guess)
        open_ended, count = (choices == 0) & self.counted, meaning.max(initial=0) + 1
        seen = np.unique((self.world * count + meaning)[open_ended]) // count
        choices[open_ended] = np.bincount(seen)[self.world[open_ended]]
        return np.asarray(1 / choices.clip(1))

    def _meanings(self, texts: list[str], guess: Codes) -> Codes:
        """A code for each instance, which two open answers share if they have the same key."""
        parts = [text.partition(" ") for text in texts]
        common = [common_key(answer, kind) if space else "" for kind, space, answer in parts]
        own = np.flatnonzero(np.array([key is None for key in common], bool)[guess])
        kinds, answers = ([parts[each][at] for each in guess[own]] for at in (0, 2))
        keys = [key or "" for key in common] + answer_keys(self.ids[own].tolist(), kinds, answers)
        codes = coded(keys)[1]
        meaning = codes[guess]
        meaning[own] = codes[len(common) :]
        return meaning


def _choices(guess: str) -> float:
    if " " in guess:
        return 0
    return int(guess) if guess.isdecimal() else 2.0 ** min(-int(guess), 100) - 1


class Scores(NamedTuple):
    """One model's responses. Each array has an entry for every instance."""

    status: dict[str, NDArray[np.bool_]]
    right: NDArray[np.bool_]  # after corrections
    flipped: Sequence[int] = ()  # the places where a correction turned right into wrong, or wrong into right
    # What each answer earns by a metric other than accuracy, as recorded and after corrections. See `with_credit`.
    partial: Floats | None = None

    @property
    def answered(self) -> NDArray[np.bool_]:
        return self.status[Status.SCORED] | self.status[Status.UNPARSEABLE]

    @property
    def replied(self) -> NDArray[np.bool_]:
        """What a ranking counts: refused and cut-off replies too."""
        return self.asked & ~self.status[Status.FAILED]

    @property
    def asked(self) -> NDArray[np.bool_]:
        return np.asarray(np.any(list(self.status.values()), axis=0))

    @property
    def right_as_recorded(self) -> NDArray[np.bool_]:
        right = self.right.copy()
        right[list(self.flipped)] ^= True
        return right

    @property
    def credit(self) -> Floats:
        return self.right.astype(float) if self.partial is None else self.partial[1]

    @property
    def credit_as_recorded(self) -> Floats:
        return self.right_as_recorded.astype(float) if self.partial is None else self.partial[0]


def scores_of(arrays: InstanceArrays) -> dict[int, Scores]:
    """By the id of each evaluator that has a response in the dataset."""
    size, found = len(arrays.ids), {}
    if not size:
        return {}
    # One index answers this, with no join and no sorting. Adding 0 keeps SQLite from taking another for the range.
    place = F("instance") + 0 if connection.vendor == "sqlite" else F("instance")
    near = Response.objects.alias(at=place).filter(at__range=arrays.ids[[0, -1]].tolist())
    kinds = near.values_list("evaluator", "status", "correct").annotate(ids=Column("instance"))
    for evaluator, status, correct, ids in kinds:
        if len(places := arrays.locate(integers(ids))[0]):
            if evaluator not in found:
                found[evaluator] = Scores(
                    {each: np.zeros(size, bool) for each in Status}, np.zeros(size, bool)
                )
            found[evaluator].status[status][places] = True
            found[evaluator].right[places] = correct
    turned = defaultdict(list)
    for row in flipped(arrays.ruled if found else {}, Response.objects.all()):
        turned[row.evaluator].append(int(arrays.ids.searchsorted(row.instance)))
    for evaluator, scores in found.items():
        scores.right[turned[evaluator]] ^= True
    return {evaluator: scores._replace(flipped=turned[evaluator]) for evaluator, scores in found.items()}


def with_credit(arrays: InstanceArrays, scores: dict[int, Scores]) -> dict[int, Scores]:
    """Applies the dataset's metric. That reads every answer, so datasets with plain accuracy are spared it."""
    if arrays.dataset.metric == Metric.ACCURACY or not scores:
        return scores
    labels = {item.id: item.label for item in scored_instances(arrays.dataset)}

    @cache
    def worth(pk: int, answer: str, correct: bool) -> tuple[float, float]:
        label = labels[pk]
        final = label.score(answer, as_recorded=correct)
        if not label.correction:
            return final, final
        return label.recorded.score(answer) if answer else float(correct), final

    places = {pk: place for place, pk in enumerate(arrays.ids.tolist())}
    partial = {evaluator: np.zeros((2, len(arrays.ids))) for evaluator in scores}
    rows = Response.objects.filter(instance__dataset=arrays.dataset, status=Status.SCORED)
    for evaluator, pk, answer, correct in rows.values_list("evaluator", "instance", "answer", "correct"):
        if evaluator in partial and pk in places:  # others have come since the arrays were read
            partial[evaluator][:, places[pk]] = worth(pk, answer, correct)
    return {evaluator: each._replace(partial=partial[evaluator]) for evaluator, each in scores.items()}


def response_counts(dataset_ids: Collection[int]) -> dict[int, list[int]]:
    """For each dataset, how many responses each evaluator that has any gave. A join would take five times as long."""
    held = Instance.current.filter(dataset__in=dataset_ids).values_list("dataset").annotate(ids=Column("pk"))
    members = {dataset: integers(ids) for dataset, ids in held}
    counts = defaultdict(list)
    size = max((ids.max() for ids in members.values()), default=0) + 1
    for _, ids in Response.objects.values_list("evaluator").annotate(ids=Column("instance")):
        answered = np.bincount(integers(ids), minlength=size)
        for dataset, own in members.items():
            if count := int(answered[own].sum()):
                counts[dataset].append(count)
    return counts
