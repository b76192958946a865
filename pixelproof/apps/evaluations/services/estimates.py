"""How far a dataset is checked, and what its models would score if all of it were."""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.console import hooks
from pixelproof.apps.evaluations.models import Response
from pixelproof.apps.evaluations.services.instance_arrays import InstanceArrays, Scores
from pixelproof.apps.evaluations.services.leaderboard import Averaging
from pixelproof.infrastructure.batches import batched
from pixelproof.stats.headline import Average
from pixelproof.stats.if_verified import Checks, Flags, IfVerified, ModelScores
from pixelproof.stats.intervals import Estimate
from pixelproof.vlm.replies import Status


class EstimatedScore(NamedTuple):
    score: Estimate
    best_rank: int
    worst_rank: int


class Estimates(NamedTuple):
    unchecked: int  # instances that count in scores, and that nobody has judged
    by_model: dict[int, EstimatedScore]
    why_none: str = ""


def estimates(
    averaging: Averaging, arrays: InstanceArrays, scores: dict[int, Scores], *, original: Flags, actor: str
) -> Estimates:
    """`original` marks the instances that counted before any ruling."""
    labels = Labels(arrays.dataset)
    judged, flagged = (
        np.isin(arrays.ids, list(ids)) for ids in (labels.judged_questions(), labels.disputed())
    )
    unchecked = int((arrays.counted & ~judged).sum())
    if averaging.headline.average == Average.GROUPS:
        return Estimates(unchecked, {}, "a score by whole groups cannot be estimated from single instances")
    if not scores or not (drawn := hooks.random_reviews(dataset=arrays.dataset, actor=actor)):
        return Estimates(unchecked, {}, "no study has reviewed instances at random")
    places, held = arrays.locate(drawn.ids)
    weight, suspicion = np.zeros((2, len(arrays.ids)))
    weight[places], suspicion[places] = drawn.weights[held], drawn.suspicion[held]
    suspicion[~arrays.counted & ~judged] = -1
    if_verified = IfVerified(Checks(judged, flagged, weight, suspicion, np.array(list(drawn.lost.values()))))
    were_right = _were_right(list(drawn.lost))
    # A ruling on a whole task has mended the like faults that nobody saw, so they say nothing of what remains.
    mended = np.isin(arrays.ids, [pk for pk, each in arrays.ruled.items() if not each.label.ruling])
    models = {}
    for pk, each in scores.items():
        if (worth := averaging.sums(each.credit, each.replied, arrays.counted).weight).any():
            final = np.where(worth > 0, each.credit, np.nan)
            recorded = np.where(original & each.replied, each.credit_as_recorded, np.nan)
            lost = np.array([were_right.get((pk, instance), np.nan) for instance in drawn.lost], float)
            models[pk] = ModelScores(np.where(mended, final, recorded), final, worth, lost)
    found = {pk: if_verified.score(model) for pk, model in models.items()}
    leads = [
        (first, second)
        for first, second in permutations(models, 2)
        if (found[first].value or 0) > (found[second].value or 0)
        and (
            (found[first].low or 0) > (found[second].high or 0)
            or if_verified.is_ahead(models[first], models[second])
        )
    ]
    return Estimates(
        unchecked,
        {
            pk: EstimatedScore(
                score,
                best_rank=1 + sum(behind == pk for _, behind in leads),
                worst_rank=len(found) - sum(ahead == pk for ahead, _ in leads),
            )
            for pk, score in found.items()
        },
    )


def _were_right(ids: list[int]) -> dict[tuple[int, int], bool]:
    """By evaluator and instance, whether its reply gave the recorded answer."""
    replies = Response.objects.exclude(status=Status.FAILED).values_list("evaluator", "instance", "correct")
    return {
        (evaluator, instance): correct
        for some in batched(ids)
        for evaluator, instance, correct in replies.filter(instance__in=some)
    }
