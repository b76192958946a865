"""The leaderboard by the recorded labels, by the final ones, and as it would be if every instance were checked."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services.estimates import EstimatedScore, estimates
from pixelproof.apps.evaluations.services.instance_arrays import (
    InstanceArrays,
    Scores,
    scores_of,
    with_credit,
)
from pixelproof.apps.evaluations.services.leaderboard import Averaging, rank
from pixelproof.apps.evaluations.services.results import score_name
from pixelproof.infrastructure.columns import columns
from pixelproof.infrastructure.moments import one_moment
from pixelproof.markup import counted
from pixelproof.stats.change import change_of_share
from pixelproof.stats.headline import Average
from pixelproof.stats.ratings import Codes

_CAUTION = (
    "Faults that the models pointed to tend to favour those models: a wrong label is found more often where they "
    "disagree with it than where they share its error. The score after rulings does not allow for that."
)


@dataclass(frozen=True)
class ComparedModel:
    """The dataset's own score, over all replies. A figure is None where there is nothing to count."""

    model: str
    original: float | None
    verified: float | None
    change: float | None
    low: float | None
    high: float | None
    n_original: int
    n_verified: int
    unanswered_rewrites: int
    rank_original: int | None = None
    rank_verified: int | None = None
    estimated: float | None = None  # if every instance were checked
    estimated_low: float | None = None
    estimated_high: float | None = None
    rank_best: int | None = None  # the ranks that it could then have
    rank_worst: int | None = None

    @property
    def possible_ranks(self) -> str:
        if self.rank_best is None:
            return ""
        is_settled = self.rank_best == self.rank_worst
        return f"{self.rank_best}, settled" if is_settled else f"{self.rank_best} to {self.rank_worst}"


@dataclass(frozen=True)
class LeaderboardComparison:
    dataset: str
    models: list[ComparedModel]  # the best on the verified labels first
    corrected: int
    left_out: int  # not counting those that a rewritten question replaces
    rewritten: int
    score_name: str  # empty for plain accuracy
    unchecked: int
    why_no_estimate: str

    @property
    def notes(self) -> list[str]:
        notes = [
            f"Rulings corrected {counted(self.corrected, 'label')}, left out "
            f"{counted(self.left_out, 'instance')} and rewrote {counted(self.rewritten, 'question')}."
        ]
        left = counted(self.unchecked, "instance")
        if not self.unchecked:
            notes.append("Every instance was checked.")
        elif self.why_no_estimate:
            notes.append(
                f"Only the checked part is known: nobody has checked {left}, and {self.why_no_estimate}. "
                f"{_CAUTION}"
            )
        else:
            notes.append(
                f"Nobody has checked {left}. {_CAUTION} The estimate does: it takes the faults that remain from the "
                "instances that were reviewed at random."
            )
        if self.score_name:
            notes.insert(0, f"The score: {self.score_name}.")
        if owing := [each.model for each in self.models if each.unanswered_rewrites]:
            notes.append(
                f"A rewritten question counts once a model has answered it. Still to ask: {', '.join(owing)}."
            )
        return notes

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"caution": _CAUTION}


@one_moment()
def compare_labels(*, dataset: Dataset, actor: str) -> LeaderboardComparison:
    """Models that saw no images are left out. A defective row counts on neither side until it is mended."""
    arrays = InstanceArrays(dataset)
    unit = np.arange(len(arrays.ids))
    is_rewrite = np.zeros(len(unit), bool)
    rewrites, (origins,) = arrays.read(dataset.instances.filter(supersedes__isnull=False), "supersedes")
    replaced = np.isin(arrays.ids, origins)
    # A rewrite is paired with the question that it replaces, which has a lower id.
    for place, origin in sorted(zip(rewrites.tolist(), origins, strict=True)):
        if len(found := arrays.locate([origin])[0]):
            is_rewrite[place], unit[place] = True, unit[found[0]]
    if len(arrays.first) > 1:  # one ruling corrects a whole generated world, so its instances vary together
        unit = np.where(arrays.version[unit] > 0, arrays.first[arrays.world[unit]], unit)
    averaging = Averaging(arrays)
    if averaging.headline.average == Average.GROUPS:  # a group is right or wrong as one
        unit = averaging.part
    defective = np.isin(arrays.ids, columns(dataset.instances.exclude(defect=""), "pk")[0])
    unlabelled = np.isin(arrays.ids, columns(dataset.instances.filter(Instance.UNLABELLED), "pk")[0])
    original = ~is_rewrite & ~unlabelled & (arrays.counted | ~defective)

    names = dict(Evaluator.objects.filter(no_image=False).values_list("pk", "name"))
    scores = {pk: each for pk, each in with_credit(arrays, scores_of(arrays)).items() if pk in names}
    estimated = estimates(averaging, arrays, scores, original=original, actor=actor)
    models = [
        _with_estimate(
            _compare(names[pk], each, original, arrays.counted, is_rewrite, unit, averaging),
            estimated.by_model.get(pk),
        )
        for pk, each in scores.items()
    ]
    before, after = [each.original for each in models], [each.verified for each in models]
    ranked = [
        replace(each, rank_original=rank(each.original, before), rank_verified=rank(each.verified, after))
        for each in models
    ]
    return LeaderboardComparison(
        dataset.name,
        sorted(ranked, key=lambda each: (each.rank_verified or len(ranked) + 1, each.model)),
        corrected=sum(item.label.is_corrected and not item.label.left_out for item in arrays.ruled.values()),
        left_out=int((~arrays.counted & ~replaced).sum()),
        rewritten=int((replaced & ~is_rewrite).sum()),
        score_name=score_name(dataset.metric, dataset.headline),
        unchecked=estimated.unchecked,
        why_no_estimate=estimated.why_none,
    )


def _with_estimate(model: ComparedModel, found: EstimatedScore | None) -> ComparedModel:
    if found is None:
        return model
    score = found.score
    model = replace(model, estimated=score.value, estimated_low=score.low, estimated_high=score.high)
    return replace(model, rank_best=found.best_rank, rank_worst=found.worst_rank)


def _compare(
    name: str,
    scores: Scores,
    original: NDArray[np.bool_],
    verified: NDArray[np.bool_],
    is_rewrite: NDArray[np.bool_],
    unit: Codes,
    averaging: Averaging,
) -> ComparedModel:
    before = averaging.sums(scores.credit_as_recorded, scores.replied, original)
    after = averaging.sums(scores.credit, scores.replied, verified)
    change = low = high = None
    if before.value is not None and after.value is not None:
        paired = change_of_share(*(np.bincount(unit, each).astype(float) for each in (*before, *after)))
        change = paired.change
        # Where no ruling moved this model's score, the change is exactly nothing.
        low, high = paired.interval or ((0.0, 0.0) if change == 0 else (None, None))
    return ComparedModel(
        name,
        *(before.value, after.value, change, low, high),
        n_original=int(np.count_nonzero(before.weight)),
        n_verified=int(np.count_nonzero(after.weight)),
        unanswered_rewrites=int((is_rewrite & verified & ~scores.asked).sum()),
    )
