"""A dataset's model report: accuracy by model and by group, beside chance and the human reviewers."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.db.models import TextField
from django.db.models.functions import Cast

from pixelproof.apps.catalog.models import Dataset, WorldVersion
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
from pixelproof.apps.evaluations.services.responses import Outdated, outdated
from pixelproof.apps.evaluations.services.results import RULES, Tally
from pixelproof.errors import InputError
from pixelproof.formats.tables import column_key
from pixelproof.infrastructure.columns import coded, columns
from pixelproof.stats.intervals import Estimate, clustered_proportion, proportion
from pixelproof.stats.ratings import Codes, Floats
from pixelproof.vlm.replies import Status

# Each with the field of an instance that it needs. A report can also be grouped by an imported column.
GROUPINGS = {
    "model": "pk",
    "profile": "profile",
    "experiment": "experiment",
    "agent": "version",
    "difficulty": "difficulty",
    "world": "task",
}
UNKNOWN = "(none)"
_SAMPLED_ROWS, _MOST_GROUPS = 300, 50  # for finding the imported columns that are worth offering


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
    incomplete: int = 0
    score: float | None = None  # by the dataset's metric, with unparseable responses counted wrong

    @property
    def answered(self) -> int:
        return self.scored + self.unparseable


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
    metric: str = Dataset.Metric.ACCURACY
    no_image: Sequence[NoImageRow] = ()
    outdated: Outdated = field(default_factory=Outdated)

    @property
    def metric_name(self) -> str:
        """Empty for plain accuracy, which every report has."""
        return "" if self.metric == Dataset.Metric.ACCURACY else str(Dataset.Metric(self.metric).label)

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {
            "rows": list(map(row_as_json, self.rows)),
            "worlds": list(map(vars, self.worlds)),
            "rules": RULES,
            "no_image": list(map(row_as_json, self.no_image)),
            "outdated": vars(self.outdated),
        }


def row_as_json(row: AccuracyRow | NoImageRow) -> dict[str, Any]:
    return {name: vars(value) if isinstance(value, Estimate) else value for name, value in vars(row).items()}


def model_report(
    *,
    dataset: Dataset,
    actor: str,
    groupings: Sequence[str] = tuple(GROUPINGS),
    panel: Sequence[Evaluator] | None = None,
) -> ModelReport:
    """`actor` is who looks: the human figures are results of studies, which log each look."""
    groupings = list(dict.fromkeys("world" if by == "task" else by for by in groupings))
    panel = checked_panel(panel)
    arrays = InstanceArrays(dataset, [CHANCE, *(GROUPINGS[by] for by in groupings if by in GROUPINGS)])
    scores = with_credit(arrays, scores_of(arrays))
    evaluators = Evaluator.objects.in_bulk()
    worlds, hard_counts = hard_worlds(sheet=arrays, panel=[scores.get(member.pk) for member in panel])
    return ModelReport(
        dataset=dataset.name,
        instances=int(arrays.counted.sum()),
        ruled_out=int((~arrays.counted).sum()),
        rows=accuracy_rows(
            sheet=arrays,
            marks={evaluators[pk].name: each for pk, each in scores.items()},
            humans=human_answers(dataset=dataset, actor=actor) if scores else [],
            groupings=groupings,
        ),
        panel=[evaluator.name for evaluator in panel],
        worlds=worlds,
        hard_counts=hard_counts,
        metric=dataset.metric,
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
        pair = {each.name: scores[each] for each in (blind, twin) if each}
        rows = list(accuracy_rows(sheet=arrays, marks=pair, humans=[], groupings=["world"]))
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
    sheet: InstanceArrays,
    marks: Mapping[str, Scores],
    humans: Sequence[tuple[int, bool]],
    groupings: Sequence[str],
) -> Sequence[AccuracyRow]:
    """By grouping, group and model. `marks` is by the model's name."""
    groups = {by: _groups(sheet, by) for by in groupings if marks or by not in GROUPINGS}
    if not marks:
        return []
    places, held = sheet.locate([pk for pk, _ in humans])
    right = np.array([right for _, right in humans], float)[held]
    people = [np.bincount(places, weights, len(sheet.ids)).astype(float) for weights in (right, None)]
    summands = {model: _summands(marks[model], sheet.chance, people) for model in sorted(marks)}
    tables = [_Grouping(sheet, by, *groups[by], summands) for by in groupings]
    starts = np.cumsum([0, *(len(table.keys) for table in tables)]).tolist()

    def row(number: int) -> AccuracyRow:
        at = bisect_right(starts, number) - 1
        return tables[at].row(number - starts[at])

    return LazyRows(row, range(starts[-1]))


def imported_columns(dataset: Dataset) -> list[str]:
    """Those that look like categories in the dataset's first rows. A nested one is named `a.b`."""
    sample = list(dataset.instances.order_by("pk").values_list("extra", flat=True)[:_SAMPLED_ROWS])
    values = defaultdict(list)
    for extra in sample:
        for name, value in _cells(extra):
            if value:
                values[name].append(value)
    return [
        name
        for name, seen in values.items()
        if name not in GROUPINGS
        and len(set(seen)) <= min(_MOST_GROUPS, len(seen) - 1)
        and max(map(len, seen)) <= 100
    ]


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
        asked, scored, correct, unparseable, *_, human_right, human_answers, _, _ = cells
        *counts, _, _, chance, credit = cells[1:].sum(axis=1).tolist()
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
            score=credit / total.answered if total.answered else None,
        )


def _summands(scores: Scores, chance: Floats, people: Sequence[Floats]) -> list[Any]:
    """Whether each instance was asked, then the fields of `Tally`, the people's two counts, chance and credit."""
    scored, answered = scores.status[Status.SCORED], scores.answered
    right = scored & scores.right
    others = (Status.UNPARSEABLE, Status.REFUSED, Status.FAILED, Status.INCOMPLETE)
    return [
        *(scores.asked, scored, right),
        *(scores.status[status] for status in others),
        *(answered * each for each in (*people, chance)),
        right if scores.credit is None else scores.credit,
    ]


def _groups(arrays: InstanceArrays, by: str) -> tuple[list[str], Codes]:
    if by == "model":
        return ["all"], np.zeros(len(arrays.ids), np.intp)
    if by == "world":
        return arrays.tasks, arrays.task
    if by == "agent":
        agents = dict(zip(*columns(WorldVersion.objects.all(), "pk", "world__campaign__agent"), strict=True))
        names, of_world = coded(
            [agents.get(version, "") for version in arrays.version[arrays.first].tolist()]
        )
        return names, of_world[arrays.world]
    if by not in GROUPINGS:
        return _imported_groups(arrays, by)
    names, codes = arrays.coded(GROUPINGS[by], key=lambda name: (name is not None, name))
    return ["" if name is None else str(name) for name in names], codes


def _imported_groups(arrays: InstanceArrays, column: str) -> tuple[list[str], Codes]:
    places, (extras,) = arrays.read(arrays.dataset.instances.all(), Cast("extra", TextField()))
    values, wanted = [""] * len(arrays.ids), column_key(column)
    for place, extra in zip(places.tolist(), extras, strict=True):
        values[place] = next(
            (value for name, value in _cells(json.loads(extra)) if column_key(name) == wanted), ""
        )
    if not any(values):
        offered = ", ".join([*GROUPINGS, *imported_columns(arrays.dataset)])
        raise InputError(f"A report on {arrays.dataset.name!r} is by {offered}; not by {column[:80]!r}.")
    return coded(values, key=lambda text: (len(text) if text.isdecimal() or not text else 1000, text))


def _cells(extra: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in extra.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{name}.")
        elif value is not None:
            yield (
                f"{prefix}{name}",
                value if isinstance(value, str) else json.dumps(value, ensure_ascii=False),
            )


def _share(part: Floats, whole: Floats) -> Estimate:
    if len(whole) == 1:
        return proportion(int(part[0]), int(whole[0]))
    return clustered_proportion(np.column_stack([part, whole]))
