"""A dataset's instances as light rows with their rulings applied, and the five of each world that count."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from django.db.models import F, QuerySet

from pixelproof import answers
from pixelproof.apps.catalog.models import Dataset, Instance, Standing
from pixelproof.apps.catalog.services.labels import FIELDS, Labels
from pixelproof.apps.catalog.services.standings import Subject, subject_of

FIVE = 5
FIXED_DATASET = "fixed-instances"  # five instances of each world version that was evaluated on its own
_Candidate = TypeVar("_Candidate")


class Item(NamedTuple):
    id: int
    key: str
    subject: Subject
    standing: str
    invalid: bool
    pixels: str
    kind: str
    options: list[str]
    recorded: str
    right: str  # the recorded answer after corrections
    fixed: bool  # it lies in FIXED_DATASET

    @property
    def ruled_out(self) -> bool:
        return self.invalid or self.standing == Standing.Ruling.REJECTED

    def is_right(self, answer: str, *, as_recorded: bool) -> bool:
        """Whether an answer is right after corrections, given whether it is the recorded one."""
        if self.right == self.recorded:
            return as_recorded
        return answers.same(answer, self.right, self.kind, self.options)


def items_of(dataset: Dataset, instances: QuerySet[Instance] | None = None) -> list[Item]:
    """In the dataset's order, in two queries."""
    labels = Labels(dataset, instances)
    statuses: dict[Subject, tuple[Subject, str]] = {}
    rows: Any = (
        (dataset.instances if instances is None else instances)
        .annotate(pixels=F("image__pixels_sha256"))
        .order_by("pk")
        .values_list(*FIELDS, "key", "pixels", named=True)
    )
    items = []
    for row in rows:
        if (about := subject_of(row)) not in statuses:
            statuses[about] = about, labels.standing(about).status
        corrected = statuses[about][1] == Standing.Ruling.CORRECTED
        items.append(
            Item(
                row.id,
                row.key,
                *statuses[about],
                invalid=row.ruling == Instance.Ruling.INVALID,
                pixels=row.pixels,
                kind=row.answer_kind,
                options=row.options,
                recorded=row.answer,
                right=labels.answer(row) if row.ruling or corrected else row.answer,
                fixed=dataset.name == FIXED_DATASET,
            )
        )
    return items


def ruled_ids(dataset: Dataset) -> QuerySet[Any, Any]:
    """A subquery for at least the dataset's instances that have a ruling, or lie in a corrected world."""
    corrected = Standing.objects.filter(ruling=Standing.Ruling.CORRECTED)
    # Each part follows an index, where one condition with OR would read every instance.
    parts = (
        Instance.objects.exclude(ruling=""),
        Instance.objects.filter(version__in=corrected.values("version")),
        dataset.instances.filter(task__in=corrected.filter(dataset=dataset).values("task")),
    )
    first, *others = (part.values("pk") for part in parts)
    return first.union(*others)


def ruled_items(dataset: Dataset) -> dict[int, Item]:
    """By id. Every other instance is valid, and its right answer is the recorded one."""
    return {item.id: item for item in items_of(dataset, dataset.instances.filter(pk__in=ruled_ids(dataset)))}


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
