"""What the models say of each instance of a dataset, taken together."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from django.db.models import Count, Max, Min
from numpy.typing import NDArray

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.evaluations.models import Evaluator, Response, ResponseQuerySet, ResponsesChanged
from pixelproof.apps.evaluations.services.scored_instances import flipped, scored_instances
from pixelproof.infrastructure.batches import IDS_AT_ONCE, batched
from pixelproof.infrastructure.columns import Column, coded, integers
from pixelproof.infrastructure.kept import kept
from pixelproof.infrastructure.moments import one_moment

Counts = NDArray[np.int32]


class Consensus(NamedTuple):
    """Each array has an entry for each instance."""

    answered: Counts  # how many models gave an answer
    right_as_recorded: Counts
    answers: list[str]  # the first is empty
    commonest: Counts  # a place in `answers`. Where two answers tie, it is 0


def responses_stamp(dataset: Dataset) -> object:
    """Differs whenever what models say of the dataset may differ."""
    changed = ResponsesChanged.objects.filter(dataset=dataset).values_list("at", flat=True).first()
    blind = Evaluator.objects.filter(no_image=True).values_list("pk", flat=True)
    return dataset.created_at, dataset.version_number, changed, sorted(blind)


def read_consensus(dataset: Dataset, ids: NDArray[np.int64]) -> Consensus:
    """`ids` are those of the dataset's instances, in rising order."""
    # Most answers are given many times, so each comes once, with its instances.
    alike = (
        _responses_to(dataset)
        .readings()
        .values_list("answer", "correct")
        .annotate(size=Count("*"), ids=Column("instance"))
    )
    texts, right, sizes, instances = list(zip(*alike, strict=True)) or [()] * 4
    places = np.searchsorted(ids, integers(f"[{','.join(each[1:-1] for each in instances)}]"))
    answers, codes = coded(["", *texts])
    cells, votes = np.unique(places * len(answers) + np.repeat(codes[1:], sizes), return_counts=True)
    place, answer = np.divmod(cells, len(answers))
    most, commonest = np.zeros(len(ids), np.int32), np.zeros(len(ids), np.int32)
    np.maximum.at(most, place, votes)
    leads = votes == most[place]
    commonest[place[leads]] = answer[leads]
    commonest[np.bincount(place[leads], minlength=len(ids)) > 1] = 0
    answered, correct = (
        np.bincount(each, minlength=len(ids)).astype(np.int32)
        for each in (places, places[np.repeat(np.array(right, bool), sizes)])
    )
    return Consensus(answered, correct, answers, commonest)


def turned_by_rulings(dataset: Dataset, ids: Sequence[int]) -> Counter[int]:
    """By id, how many more models are right by these instances' final labels than by their recorded ones."""
    gained: Counter[int] = Counter()
    for batch in batched(ids, IDS_AT_ONCE):
        some = Instance.objects.filter(pk__in=batch)
        ruled = {each.id: each for each in scored_instances(dataset, some)}
        for row in flipped(ruled, Response.objects.readings()):
            gained[row.instance] += -1 if row.correct else 1
    return gained


@one_moment()
def responses_by_model(dataset: Dataset) -> list[tuple[Evaluator, int]]:
    """The evaluators that have responded to it, by name, each with the number of its responses."""
    counts = kept(
        f"models/{dataset.pk}",
        responses_stamp(dataset),
        lambda: dict(_responses_to(dataset).values_list("evaluator").annotate(size=Count("*"))),
    )
    return [(each, counts[each.pk]) for each in Evaluator.objects.filter(pk__in=counts).order_by("name")]


def _responses_to(dataset: Dataset) -> ResponseQuerySet:
    """The range passes over other datasets' responses. If it holds no other instance, it spares the join too."""
    ids = dataset.instances.aggregate(first=Min("pk", default=0), last=Max("pk", default=0), size=Count("*"))
    near = Response.objects.filter(instance__gte=ids["first"], instance__lte=ids["last"])
    has_gaps = ids["last"] - ids["first"] >= ids["size"]
    return near.filter(instance__in=dataset.instances.values("pk")) if has_gaps else near
