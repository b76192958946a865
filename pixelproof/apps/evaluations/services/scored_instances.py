"""A dataset's instances as light rows with their final labels, and the five of each world that count."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple, TypeVar

from django.db.models import Case, QuerySet, When
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact

from pixelproof.apps.catalog.models import Dataset, Instance, Standing
from pixelproof.apps.catalog.services.final_label import Label
from pixelproof.apps.catalog.services.label_rows import LabelRow
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.standings import Subject
from pixelproof.apps.evaluations.models import Response
from pixelproof.infrastructure.batches import batched
from pixelproof.infrastructure.collector import collector_paused
from pixelproof.infrastructure.columns import ListLength

FIVE = 5
# Equal for questions about one image. An instance with no image, or several, shares it only with its equals.
PIXELS: Any = Coalesce(
    Case(When(Exact(ListLength("more_images"), 0), then="image__pixels_sha256")), "content_hash"
)
_Candidate = TypeVar("_Candidate")


class ScoredInstance(NamedTuple):
    """An instance as scores see it."""

    id: int
    key: str
    subject: Subject
    standing: str
    pixels: str
    fixed: bool  # it lies in Dataset.FIXED
    label: Label

    @property
    def invalid(self) -> bool:
        """Whether it is left out for a reason other than its world's rejection."""
        return bool(self.label.left_out) and self.standing != Standing.Ruling.REJECTED


def scored_instances(dataset: Dataset, instances: QuerySet[Instance] | None = None) -> list[ScoredInstance]:
    """In the dataset's order, those that are left out of scores included."""
    labels = Labels(dataset, instances)
    return _scored(
        dataset, labels, labels.every(), dataset.instances.all() if instances is None else instances
    )


def scored_by_id(instances: Collection[Instance]) -> dict[int, ScoredInstance]:
    """By id, for a page of instances from any datasets."""
    chosen = Instance.objects.filter(pk__in={instance.pk for instance in instances})
    datasets = Dataset.objects.filter(pk__in={instance.dataset_id for instance in instances})
    return {
        item.id: item
        for dataset in datasets
        for item in scored_instances(dataset, chosen.filter(dataset=dataset))
    }


def ruled_instances(dataset: Dataset) -> dict[int, ScoredInstance]:
    """Those that are corrected or left out, by id. Every other instance counts, with its recorded answer."""
    labels = Labels(dataset)
    affected = labels.affected()
    changed = (each for each in labels.each(affected) if each[1].correction or each[1].left_out)
    return {item.id: item for item in sorted(_scored(dataset, labels, changed, affected))}


def flipped(ruled: Mapping[int, ScoredInstance], responses: QuerySet[Response]) -> Iterator[Any]:
    """The `pk`, `evaluator` and `instance` of each response that a correction turns right or wrong."""
    corrected = [pk for pk, item in ruled.items() if item.label.correction]
    for batch in batched(corrected):
        rows: Any = responses.filter(instance__in=batch).order_by()
        for row in rows.values_list("pk", "evaluator", "instance", "answer", "correct", named=True):
            if ruled[row.instance].label.accepts(row.answer, as_recorded=row.correct) != row.correct:
                yield row


@collector_paused()
def _scored(
    dataset: Dataset, labels: Labels, rows: Iterable[tuple[LabelRow, Label]], among: QuerySet[Instance]
) -> list[ScoredInstance]:
    pixels, fixed = dict(among.order_by().values_list("pk", PIXELS)), dataset.name == Dataset.FIXED
    status = cache(labels.status)
    return [
        ScoredInstance(row.id, row.key, (about := row.subject), status(about), pixels[row.id], fixed, label)
        for row, label in rows
        if row.id in pixels  # any other has come since
    ]


def five_per_world(items: Iterable[ScoredInstance]) -> dict[Subject, list[ScoredInstance]]:
    worlds: dict[Subject, list[ScoredInstance]] = defaultdict(list)
    for item in items:
        # A study or a restyling may add instances later, and they must not displace the fixed five.
        if not item.fixed or len(worlds[item.subject]) < FIVE:
            worlds[item.subject].append(item)
    return {
        about: pick_five(group, lambda item: (item.key, item.pixels, item.label.recorded.answer))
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
