"""A dataset's instances as light rows with their final labels, and the five of each world that count."""

import hashlib
import json
from collections import Counter, defaultdict, namedtuple
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple, TypeVar

from django.db.models import Case, QuerySet, TextField, When
from django.db.models.functions import Cast, Coalesce
from django.db.models.lookups import Exact

from pixelproof.answers import AnswerForm, Kind, Target
from pixelproof.apps.catalog.models import Dataset, Instance, Standing, target_of
from pixelproof.apps.catalog.services.labels import FIELDS, Labels, Purpose
from pixelproof.apps.catalog.services.standings import Subject, subject_of
from pixelproof.apps.evaluations.models import Response
from pixelproof.infrastructure.columns import ListLength

FIVE = 5
FIXED_DATASET = "fixed-instances"  # five instances of each world version that was evaluated on its own
# Equal for questions about one image. An instance with no image, or several, shares it only with its equals.
PIXELS: Any = Coalesce(
    Case(When(Exact(ListLength("more_images"), 0), then="image__pixels_sha256")), "content_hash"
)
_FEW = 500
_LISTS = ("options", "accepted_answers", "added_answers")
_OTHERS = (*(name for name in FIELDS if name not in _LISTS), "key")
_Row: Any = namedtuple("_Row", [*_LISTS, *_OTHERS, "pixels"])  # type: ignore[misc]
_Candidate = TypeVar("_Candidate")


class Item(NamedTuple):
    """What `Labels` says of one instance, for scoring."""

    id: int
    key: str
    subject: Subject
    standing: str
    invalid: bool  # it is left out for a reason other than its world's rejection
    pixels: str
    kind: str
    options: list[str]
    recorded: str
    right: str  # the recorded answer after corrections
    fixed: bool  # it lies in FIXED_DATASET
    target: Target = Target(AnswerForm(Kind.TEXT), ("",))  # as recorded
    final: Target | None = None  # where a ruling has changed it
    exclusion: str = ""  # why it is left out of scores

    @property
    def ruled_out(self) -> bool:
        return bool(self.exclusion)

    def is_right(self, answer: str, *, as_recorded: bool) -> bool:
        """Whether an answer is right after corrections, given whether it was scored as right before them.

        The answer is empty where only a file's own verdict says that the reply was right.
        """
        if self.final is None:
            return as_recorded
        added = tuple(each for each in self.final.accepted if each not in self.target.accepted)
        if set(self.target.accepted) <= set(self.final.accepted):  # the stored score holds, whatever gave it
            return as_recorded or Target(self.final.form, added).accepts(answer or None)
        return self.final.accepts(answer or (self.recorded if as_recorded else None))

    def counts_as(self, answer: str, *, as_recorded: bool) -> bool | None:
        """The same, or None where the instance is left out of scores."""
        return None if self.ruled_out else self.is_right(answer, as_recorded=as_recorded)

    def score(self, answer: str, *, as_recorded: bool, metric: str) -> float:
        """From 0 to 1 by one of `Dataset.Metric`, after corrections."""
        if not answer or metric == Dataset.Metric.ACCURACY:
            return float(self.is_right(answer, as_recorded=as_recorded))
        return (self.final or self.target).score(answer, metric)


def items_of(dataset: Dataset, instances: QuerySet[Instance] | None = None) -> list[Item]:
    """In the dataset's order, those that are left out of scores included."""
    labels, chosen = Labels(dataset, instances), dataset.instances.all() if instances is None else instances
    # For many rows it pays to find the few that a ruling affects, and to ask only about those.
    affected = set(labels.affected().values_list("pk", flat=True)) if chosen[_FEW:].exists() else None
    return list(_items(dataset, labels, _rows(chosen), affected))


def items_for(instances: Collection[Instance]) -> dict[int, Item]:
    """By id, for a page of instances from any datasets."""
    chosen = Instance.objects.filter(pk__in={instance.pk for instance in instances})
    datasets = Dataset.objects.filter(pk__in={instance.dataset_id for instance in instances})
    return {
        item.id: item for dataset in datasets for item in items_of(dataset, chosen.filter(dataset=dataset))
    }


def ruled_items(dataset: Dataset) -> dict[int, Item]:
    """Those that are corrected or left out, by id. Every other instance counts, with its recorded answer."""
    labels = Labels(dataset)
    items = _items(dataset, labels, _rows(labels.affected()), None)
    return {item.id: item for item in items if item.final or item.exclusion}


def ruled_ids(dataset: Dataset) -> QuerySet[Any, Any]:
    """A subquery for at least the ids of `ruled_items`."""
    return Labels(dataset).affected().values("pk")


def flipped(ruled: Mapping[int, Item], responses: QuerySet[Response]) -> Iterator[Any]:
    """The `pk`, `evaluator` and `instance` of each response that a correction turns right or wrong."""
    corrected = [pk for pk, item in ruled.items() if item.final]
    for start in range(0, len(corrected), _FEW):
        rows: Any = responses.filter(instance__in=corrected[start : start + _FEW]).order_by()
        for row in rows.values_list("pk", "evaluator", "instance", "answer", "correct", named=True):
            if ruled[row.instance].is_right(row.answer, as_recorded=row.correct) != row.correct:
                yield row


def _rows(instances: QuerySet[Instance]) -> Iterator[Any]:
    """Most rows repeat a few lists, so each is decoded once, and shared."""
    lists = (Cast(name, TextField()) for name in _LISTS)
    rows: Any = instances.order_by("pk").values_list(*lists, *_OTHERS, PIXELS)
    decoded = cache(json.loads)
    return (_Row._make((decoded(a), decoded(b), decoded(c), *others)) for a, b, c, *others in rows)


def _items(
    dataset: Dataset, labels: Labels, rows: Iterable[Any], affected: Collection[int] | None
) -> Iterator[Item]:
    """`labels` is asked only about the ids in `affected`, or about every row where that is None."""
    statuses: dict[Subject, tuple[Subject, str]] = {}
    for row in rows:
        if (about := subject_of(row)) not in statuses:
            statuses[about] = about, labels.status(about)
        target = final = target_of(row)
        exclusion = ""
        if affected is None or row.id in affected:
            final, exclusion = labels.final(row).target, labels.exclusion(row, Purpose.SCORING)
        yield Item(
            row.id,
            row.key,
            *statuses[about],
            invalid=bool(exclusion) and statuses[about][1] != Standing.Ruling.REJECTED,
            pixels=row.pixels,
            kind=row.answer_kind,
            options=row.options,
            recorded=row.answer,
            right=final.answer,
            fixed=dataset.name == FIXED_DATASET,
            target=target,
            final=None if final.accepted == target.accepted else final,
            exclusion=exclusion,
        )


def five_per_world(items: Iterable[Item]) -> dict[Subject, list[Item]]:
    worlds: dict[Subject, list[Item]] = defaultdict(list)
    for item in items:
        # A study or a restyling may add instances later, and they must not displace the fixed five.
        if not item.fixed or len(worlds[item.subject]) < FIVE:
            worlds[item.subject].append(item)
    return {
        about: pick_five(group, lambda item: (item.key, item.pixels, item.recorded))
        for about, group in worlds.items()
    }


def pick_five(
    candidates: Iterable[_Candidate], describe: Callable[[_Candidate], tuple[str, str, str]]
) -> list[_Candidate]:
    """Distinct images, spread evenly over the answers. `describe` gives a name, an image hash and an answer.

    The names alone seed the choice, so it is the same on every machine and in any order of rows.
    """
    left = sorted(
        ((describe(candidate), candidate) for candidate in candidates),
        key=lambda pair: hashlib.sha256(pair[0][0].encode()).digest(),
    )
    picked: list[_Candidate] = []
    used: Counter[str] = Counter()
    while left and len(picked) < FIVE:
        (_, image, answer), candidate = min(left, key=lambda pair: used[pair[0][2]])
        picked.append(candidate)
        used[answer] += 1
        left = [pair for pair in left if pair[0][1] != image]
    return picked
