"""The hard rule for every world of a sheet at once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from pixelproof.apps.console.lazy import LazyRows
from pixelproof.apps.evaluations.services.hardness import DOUBTED, Hard, hard_rule
from pixelproof.apps.evaluations.services.instance_arrays import InstanceArrays
from pixelproof.apps.evaluations.services.items import FIVE, FIXED_DATASET, pick_five
from pixelproof.apps.evaluations.services.scores import Scores


@dataclass(frozen=True)
class WorldRow:
    world: str
    version: int | None
    standing: str
    status: Hard
    responses: int
    wrong: list[int]  # of five, for each member of the panel


def hard_worlds(
    *, sheet: InstanceArrays, panel: Sequence[Scores | None]
) -> tuple[Sequence[WorldRow], dict[str, int]]:
    """The rows, by status and then by name, and how many have each status. None is a member without responses."""
    statuses, present, wrong = _judge(sheet, panel)
    names = list(Hard)
    tasks, versions = sheet.task[sheet.first].tolist(), sheet.version[sheet.first].tolist()
    standings, places, responses, errors = (
        each.tolist() for each in (sheet.standing, statuses, present, wrong)
    )

    def row(at: int) -> WorldRow:
        world, version = sheet.tasks[tasks[at]], versions[at] or None
        return WorldRow(world, version, standings[at], names[places[at]], responses[at], errors[at])

    order = np.lexsort((sheet.first, sheet.task[sheet.first], statuses)).tolist()
    counts = np.bincount(statuses, minlength=len(names)).tolist()
    return LazyRows(row, order), {name.value: count for name, count in zip(names, counts, strict=True)}


def hard_versions(*, sheet: InstanceArrays, panel: Sequence[Scores | None]) -> dict[int, Hard]:
    """The statuses alone, by the id of each world's version."""
    names, statuses = list(Hard), _judge(sheet, panel)[0].tolist()
    versions = sheet.version[sheet.first].tolist()
    return {version: names[status] for version, status in zip(versions, statuses, strict=True) if version}


def _judge(sheet: InstanceArrays, panel: Sequence[Scores | None]) -> tuple[NDArray[np.intp], ...]:
    """For each world: its status as a place in `Hard`, its responses, and each member's wrong answers."""
    size = len(sheet.first)
    present, wrong = np.zeros(size, np.intp), np.zeros((size, len(panel)), np.intp)
    five = _five(sheet) if any(panel) else np.zeros(len(sheet.ids), bool)
    for member, marks in enumerate(panel):
        if marks:
            answered = five & marks.answered
            present += np.bincount(sheet.world[answered], minlength=size)
            wrong[:, member] = np.bincount(
                sheet.world[answered & ~sheet.invalid & ~marks.right], minlength=size
            )
    return hard_rule(present, wrong, np.isin(sheet.standing, DOUBTED)), present, wrong


def _five(sheet: InstanceArrays) -> NDArray[np.bool_]:
    """Which instances are among those that `five_per_world` chooses."""
    chosen = np.zeros(len(sheet.ids), bool)
    if sheet.dataset.name == FIXED_DATASET:  # its first five were picked when they were drawn
        order = sheet.world.argsort(kind="stable")
        worlds = sheet.world[order]
        chosen[order] = np.arange(len(order)) - worlds.searchsorted(worlds) < FIVE
        return chosen
    places, described = sheet.read(sheet.dataset.instances.all(), "key", "image__pixels_sha256", "answer")
    candidates = defaultdict(list)
    for world, *candidate in zip(sheet.world[places].tolist(), *described, places.tolist(), strict=True):
        candidates[world].append(candidate)
    chosen[[each[3] for group in candidates.values() for each in pick_five(group, itemgetter(0, 1, 2))]] = (
        True
    )
    return chosen
