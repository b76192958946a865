"""What the models say of each instance of a dataset, taken together."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from django.db.models import Count, QuerySet
from numpy.typing import NDArray

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.evaluations.models import Evaluator, Response, ResponsesChanged
from pixelproof.apps.evaluations.services.scored_instances import flipped, scored_instances
from pixelproof.infrastructure.batches import IDS_AT_ONCE, batched
from pixelproof.infrastructure.columns import coded, integers, packed_columns, unpacked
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
    instances, right, texts = packed_columns(_readings(dataset), "instance", "correct", "answer")
    places = np.searchsorted(ids, integers(instances))
    answers, codes = coded(["", *unpacked(texts)])
    cells, votes = np.unique(places * len(answers) + codes[1:], return_counts=True)
    place, answer = np.divmod(cells, len(answers))
    most, commonest = np.zeros(len(ids), np.int32), np.zeros(len(ids), np.int32)
    np.maximum.at(most, place, votes)
    leads = votes == most[place]
    commonest[place[leads]] = answer[leads]
    commonest[np.bincount(place[leads], minlength=len(ids)) > 1] = 0
    answered, correct = (
        np.bincount(each, minlength=len(ids)).astype(np.int32)
        for each in (places, places[np.array(unpacked(right), bool)])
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
    rows = Response.objects.filter(instance__in=dataset.instances.values("pk"))
    counts = kept(
        f"models/{dataset.pk}",
        responses_stamp(dataset),
        lambda: dict(rows.values_list("evaluator").annotate(Count("pk"))),
    )
    return [(each, counts[each.pk]) for each in Evaluator.objects.filter(pk__in=counts).order_by("name")]


def _readings(dataset: Dataset) -> QuerySet[Response]:
    return Response.objects.readings().filter(instance__in=dataset.instances.values("pk"))
