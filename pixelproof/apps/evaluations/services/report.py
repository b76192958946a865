"""A dataset's model report: accuracy by model and by group, beside chance and the human reviewers."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console.hooks import human_answers
from pixelproof.apps.console.lazy import LazyRows
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services.hardness import WorldRow, checked_panel, hard_worlds
from pixelproof.apps.evaluations.services.instance_arrays import (
    CHANCE,
    InstanceArrays,
    Scores,
    scores_of,
    with_credit,
)
from pixelproof.apps.evaluations.services.leaderboard import (
    GROUPINGS,
    Averaging,
    biased_answers,
    groups_of,
    rank,
)
from pixelproof.apps.evaluations.services.responses import Outdated, outdated
from pixelproof.apps.evaluations.services.results import RULES, Tally, score_name
from pixelproof.infrastructure.moments import one_moment
from pixelproof.stats.headline import Headline
from pixelproof.stats.intervals import Estimate, clustered_proportion, proportion
from pixelproof.stats.ratings import Codes, Floats
from pixelproof.vlm.replies import Status

UNKNOWN = "(none)"


@dataclass(frozen=True)
class AccuracyRow:
    """One model on one group. Chance and the human figure are for the instances that it answered."""

    by: str
    group: str
    model: str
    worlds: int
    instances: int
    scored: int
    correct: int
    unparseable: int
    refused: int
    failed: int
    accuracy: Estimate
    accuracy_unparseable_wrong: Estimate
    chance: float | None
    human_accuracy: Estimate
    incomplete: int
    accuracy_all_replies: Estimate  # refused and cut-off ones count as wrong too
    score: float | None  # the same by the dataset's metric. A whole model's is averaged as the headline says
    rank: int | None = None  # of a whole model that saw the images, by its score
    bias_share: float | None = None  # of the replies, where the headline names a column of expected errors

    @property
    def answered(self) -> int:
        return self.scored + self.unparseable

    @property
    def replies(self) -> int:
        return self.answered + self.refused + self.incomplete


@dataclass(frozen=True)
class NoImageRow:
    """How far one model gets on one task without looking. Unparseable responses count as wrong."""

    model: str
    task: str
    answered: int
    accuracy: Estimate
    chance: float | None
    with_images: float | None  # the same model's accuracy on the task when it saw them
    above_chance: bool  # the whole interval is


@dataclass(frozen=True)
class ModelReport:
    dataset: str
    instances: int
    ruled_out: int  # left out of scores, for any of the reasons that `Label.left_out` gives
    rows: Sequence[AccuracyRow]
    panel: list[str]
    worlds: Sequence[WorldRow]
    hard_counts: dict[str, int]
    metric: str
    headline: Headline
    no_image: Sequence[NoImageRow] = ()
    outdated: Outdated = field(default_factory=Outdated)

    @property
    def score_name(self) -> str:
        return score_name(self.metric, self.headline)

    @property
    def charted(self) -> dict[str, str]:
        """The title of each figure that has a chart, by its field. The one that ranks comes first."""
        own = {"score": self.score_name} if self.score_name else {}
        return own | {rule: f"Accuracy {words.lower()}" for rule, words in RULES.items()}

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {
            "rows": list(map(row_as_json, self.rows)),
            "worlds": list(map(vars, self.worlds)),
            "rules": RULES,
            "headline": self.headline.as_json(),
            "no_image": list(map(row_as_json, self.no_image)),
            "outdated": vars(self.outdated),
        }


def row_as_json(row: AccuracyRow | NoImageRow) -> dict[str, Any]:
    return {name: vars(value) if isinstance(value, Estimate) else value for name, value in vars(row).items()}


@one_moment()
def model_report(
    *,
    dataset: Dataset,
    actor: str,
    groupings: Sequence[str] = tuple(GROUPINGS),
    panel: Sequence[Evaluator] | None = None,
    headline: Headline | None = None,
) -> ModelReport:
    """`actor` is who looks: the human figures are results of studies, which log each look.

    `headline` takes the place of the dataset's own.
    """
    groupings = list(dict.fromkeys(groupings))
    panel = checked_panel(panel)
    arrays = InstanceArrays(dataset, [CHANCE, *(GROUPINGS[by] for by in groupings if by in GROUPINGS)])
    scores = with_credit(arrays, scores_of(arrays))
    evaluators = Evaluator.objects.in_bulk()
    worlds, hard_counts = hard_worlds(arrays=arrays, panel=[scores.get(member.pk) for member in panel])
    averaging = Averaging(arrays, headline)
    bias_column = dataset.headline.bias_column
    biased = biased_answers(arrays, bias_column) if bias_column and scores else None
    return ModelReport(
        dataset=dataset.name,
        instances=int(arrays.counted.sum()),
        ruled_out=int((~arrays.counted).sum()),
        rows=accuracy_rows(
            arrays=arrays,
            scores={evaluators[pk]: each for pk, each in scores.items()},
            averaging=averaging,
            biased=biased,
            humans=human_answers(dataset=dataset, actor=actor) if scores else [],
            groupings=groupings,
        ),
        panel=[evaluator.name for evaluator in panel],
        worlds=worlds,
        hard_counts=hard_counts,
        metric=dataset.metric,
        headline=replace(averaging.headline, bias_column=bias_column),
        no_image=_no_image_rows(arrays, {evaluators[pk]: each for pk, each in scores.items()}),
        outdated=outdated(arrays),
    )


def no_image_rows(*, dataset: Dataset, evaluator: Evaluator) -> list[NoImageRow]:
    """That part of the report alone, for one evaluator. It reads no study."""
    arrays, evaluators = InstanceArrays(dataset, [CHANCE]), Evaluator.objects.in_bulk()
    rows = _no_image_rows(arrays, {evaluators[pk]: each for pk, each in scores_of(arrays).items()})
    return [row for row in rows if row.model == evaluator.name]


def _no_image_rows(arrays: InstanceArrays, scores: Mapping[Evaluator, Scores]) -> list[NoImageRow]:
    """The tasks that a model does best on, beside chance, come first."""
    settings = [name for name in Evaluator.IDENTITY if name not in ("no_image", "max_tokens")]
    seeing = {tuple(getattr(each, name) for name in settings): each for each in scores if not each.no_image}
    found = []
    for blind in (each for each in scores if each.no_image):
        twin = seeing.get(tuple(getattr(blind, name) for name in settings))
        pair = {each: scores[each] for each in (blind, twin) if each}
        rows = list(accuracy_rows(arrays=arrays, scores=pair, humans=[], groupings=["world"]))
        looking = {row.group: row.accuracy_unparseable_wrong.value for row in rows if row.model != blind.name}
        for row in (row for row in rows if row.model == blind.name and row.answered):
            share = row.accuracy_unparseable_wrong
            above = (share.low or 0) > (row.chance or 0)
            found.append(
                NoImageRow(
                    row.model, row.group, row.answered, share, row.chance, looking.get(row.group), above
                )
            )
    return sorted(
        found,
        key=lambda row: (row.model, not row.above_chance, (row.chance or 0) - (row.accuracy.value or 0)),
    )


def accuracy_rows(
    *,
    arrays: InstanceArrays,
    scores: Mapping[Evaluator, Scores],
    humans: Sequence[tuple[int, bool]],
    groupings: Sequence[str],
    averaging: Averaging | None = None,
    biased: Mapping[int, NDArray[np.bool_]] | None = None,
) -> Sequence[AccuracyRow]:
    """By grouping, group and model's name. `averaging` gives the whole models their headline and their rank."""
    groups = {by: groups_of(arrays, by) for by in groupings if scores or by not in (*GROUPINGS, "task")}
    if not scores:
        return []
    places, held = arrays.locate([pk for pk, _ in humans])
    right = np.array([right for _, right in humans], float)[held]
    people = [np.bincount(places, weights, len(arrays.ids)).astype(float) for weights in (right, None)]
    summands = {
        model.name: _summands(
            scores[model], arrays.chance, people, biased[model.pk] if biased is not None else False
        )
        for model in sorted(scores, key=str)
    }
    tables = [_Grouping(arrays, by, *groups[by], summands) for by in groupings]
    starts = np.cumsum([0, *(len(table.keys) for table in tables)]).tolist()
    headlines = {
        model.name: averaging.sums(each.credit, each.replied, arrays.counted).value
        for model, each in scores.items()
        if averaging
    }
    ranked = {model.name: headlines.get(model.name) for model in scores if not model.no_image}

    def row(number: int) -> AccuracyRow:
        at = bisect_right(starts, number) - 1
        found = tables[at].row(number - starts[at])
        if biased is None:
            found = replace(found, bias_share=None)
        if found.by != "model" or not averaging:
            return found
        return replace(
            found, score=headlines[found.model], rank=rank(ranked.get(found.model), ranked.values())
        )

    return LazyRows(row, range(starts[-1]))


class _Grouping:
    """Its sums are by cell. A cell is one world within one group, and is the unit of the intervals."""

    def __init__(
        self,
        arrays: InstanceArrays,
        by: str,
        groups: list[str],
        group: Codes,
        summands: Mapping[str, list[Any]],
    ) -> None:
        self.by, self.groups, self.models, kept = by, groups, list(summands), arrays.counted
        self.sizes = np.bincount(group[kept], minlength=len(groups))
        cells, cell = np.unique((group * len(arrays.tasks) + arrays.task)[kept], return_inverse=True)
        owner = cells // len(arrays.tasks)
        self.starts = owner.searchsorted(np.arange(len(groups) + 1))
        self.sums = [
            np.array([np.bincount(cell, values[kept]) for values in each]) for each in summands.values()
        ]
        asked = [np.bincount(owner, sums[0], len(groups)) for sums in self.sums]
        self.keys = np.argwhere(np.array(asked).T)  # (group, model)

    def row(self, number: int) -> AccuracyRow:
        group, model = self.keys[number].tolist()
        cells = self.sums[model][:, self.starts[group] : self.starts[group + 1]]
        asked, scored, correct, unparseable, _, failed, _, human_right, human_answers, *_ = cells
        *counts, _, _, chance, credit, biased = cells[1:].sum(axis=1).tolist()
        total = Tally(*map(int, counts))
        return AccuracyRow(
            by=self.by,
            group=self.groups[group] or UNKNOWN,
            model=self.models[model],
            worlds=int(np.count_nonzero(asked)),
            instances=int(self.sizes[group]),
            scored=total.scored,
            correct=total.correct,
            unparseable=total.unparseable,
            refused=total.refused,
            failed=total.failed,
            accuracy=_share(correct, scored),
            accuracy_unparseable_wrong=_share(correct, scored + unparseable),
            chance=chance / total.answered if total.answered else None,
            human_accuracy=_share(human_right, human_answers),
            incomplete=total.incomplete,
            accuracy_all_replies=_share(correct, asked - failed),
            score=credit / total.replies if total.replies else None,
            bias_share=biased / total.replies if total.replies else None,
        )


def _summands(
    scores: Scores, chance: Floats, people: Sequence[Floats], biased: NDArray[np.bool_] | bool
) -> list[Any]:
    """Whether each instance was asked, then the fields of `Tally`, the people's two counts, chance, credit and bias."""
    scored, answered = scores.status[Status.SCORED], scores.answered
    right = scored & scores.right
    others = (Status.UNPARSEABLE, Status.REFUSED, Status.FAILED, Status.INCOMPLETE)
    return [
        *(scores.asked, scored, right),
        *(scores.status[status] for status in others),
        *(answered * each for each in (*people, chance)),
        scores.credit,
        scored & biased,
    ]


def _share(part: Floats, whole: Floats) -> Estimate:
    if len(whole) == 1:
        return proportion(int(part[0]), int(whole[0]))
    return clustered_proportion(np.column_stack([part, whole]))
