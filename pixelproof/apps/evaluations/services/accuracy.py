"""Accuracy by model and by group, beside chance and the human reviewers."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pixelproof.apps.catalog.models import WorldVersion
from pixelproof.apps.console.columns import coded, columns
from pixelproof.apps.console.lazy import LazyRows
from pixelproof.apps.evaluations.services.instance_arrays import InstanceArrays
from pixelproof.apps.evaluations.services.scores import Scores
from pixelproof.apps.evaluations.services.tally import Tally
from pixelproof.stats.intervals import Estimate, clustered_proportion, proportion
from pixelproof.stats.ratings import Codes, Floats
from pixelproof.vlm.replies import Status

# Each with the field of an instance that it needs.
GROUPINGS = {
    "model": "pk",
    "profile": "profile",
    "experiment": "experiment",
    "agent": "version",
    "difficulty": "difficulty",
    "world": "task",
}
UNKNOWN = "(none)"


@dataclass(frozen=True)
class Row:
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


def accuracy_rows(
    *,
    sheet: InstanceArrays,
    marks: Mapping[str, Scores],
    humans: Sequence[tuple[int, bool]],
    groupings: Sequence[str],
) -> Sequence[Row]:
    """By grouping, group and model. `marks` is by the model's name."""
    if not marks:
        return []
    places, held = sheet.locate([pk for pk, _ in humans])
    right = np.array([right for _, right in humans], float)[held]
    people = [np.bincount(places, weights, len(sheet.ids)).astype(float) for weights in (right, None)]
    tables = [_Table(sheet, by, marks, people) for by in groupings]
    starts = np.cumsum([0, *(len(table.keys) for table in tables)]).tolist()

    def row(number: int) -> Row:
        at = bisect_right(starts, number) - 1
        return tables[at].row(number - starts[at])

    return LazyRows(row, range(starts[-1]))


class _Table:
    """One grouping. Its sums are by cell, which is one world within one group, and the unit of the intervals."""

    def __init__(
        self, sheet: InstanceArrays, by: str, marks: Mapping[str, Scores], people: Sequence[Floats]
    ) -> None:
        self.by, self.models, kept = by, sorted(marks), sheet.counted
        self.groups, group = _groups(sheet, by)
        self.sizes = np.bincount(group[kept], minlength=len(self.groups))
        cells, cell = np.unique((group * len(sheet.tasks) + sheet.task)[kept], return_inverse=True)
        owner = cells // len(sheet.tasks)
        self.starts = owner.searchsorted(np.arange(len(self.groups) + 1))
        self.sums = [
            np.array(
                [np.bincount(cell, values[kept]) for values in _summands(marks[model], sheet.chance, people)]
            )
            for model in self.models
        ]
        asked = [np.bincount(owner, sums[0], len(self.groups)) for sums in self.sums]
        self.keys = np.argwhere(np.array(asked).T)  # (group, model)

    def row(self, number: int) -> Row:
        group, model = self.keys[number].tolist()
        cells = self.sums[model][:, self.starts[group] : self.starts[group + 1]]
        asked, scored, correct, unparseable, _, _, human_right, human_answers, _ = cells
        *counts, _, _, chance = cells[1:].sum(axis=1).tolist()
        total = Tally(*map(int, counts))
        return Row(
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
        )


def _summands(marks: Scores, chance: Floats, people: Sequence[Floats]) -> list[Any]:
    scored, answered = marks.status[Status.SCORED], marks.answered
    others = [marks.status[status] for status in (Status.UNPARSEABLE, Status.REFUSED, Status.FAILED)]
    return [
        marks.asked,
        scored,
        scored & marks.right,
        *others,
        *(answered * each for each in (*people, chance)),
    ]


def _groups(sheet: InstanceArrays, by: str) -> tuple[list[str], Codes]:
    if by == "model":
        return ["all"], np.zeros(len(sheet.ids), np.intp)
    if by == "world":
        return sheet.tasks, sheet.task
    if by == "agent":
        agents = dict(zip(*columns(WorldVersion.objects.all(), "pk", "world__campaign__agent"), strict=True))
        names, of_world = coded([agents.get(version, "") for version in sheet.version[sheet.first].tolist()])
        return names, of_world[sheet.world]
    names, codes = sheet.coded(GROUPINGS[by], key=lambda name: (name is not None, name))
    return ["" if name is None else str(name) for name in names], codes


def _share(part: Floats, whole: Floats) -> Estimate:
    if len(whole) == 1:
        return proportion(int(part[0]), int(whole[0]))
    return clustered_proportion(np.column_stack([part, whole]))
