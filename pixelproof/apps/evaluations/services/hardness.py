"""The hard rule: at least two of three models get two or more of a world's five instances wrong.

`hard_rule` decides. Its inputs are gathered by row for a few worlds, and from arrays for a whole dataset.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from operator import itemgetter

import numpy as np
from django.db.models import Q, QuerySet
from numpy.typing import ArrayLike, NDArray

from pixelproof.apps.catalog.models import Dataset, Instance, Replay, Standing
from pixelproof.apps.catalog.services.standings import Subject
from pixelproof.apps.console.lazy import LazyRows
from pixelproof.apps.evaluations.models import Evaluator, Response
from pixelproof.apps.evaluations.services.instance_arrays import InstanceArrays, Scores
from pixelproof.apps.evaluations.services.results import ANSWERED
from pixelproof.apps.evaluations.services.scored_instances import (
    FIVE,
    PIXELS,
    ScoredInstance,
    five_per_world,
    pick_five,
    scored_instances,
)
from pixelproof.errors import InputError

PANEL_SIZE = 3
_WRONG_ANSWERS = 2
_FAILING_MODELS = 2
_MOST_IDS = 20_000  # in one query
DOUBTED = (Standing.Audit.SUSPECT.value, Standing.Ruling.REJECTED.value)


class Hard(StrEnum):
    HARD = "hard"
    NOT_HARD = "not hard"
    INCOMPLETE = "incomplete"


@dataclass(frozen=True)
class Hardness:
    status: Hard = Hard.INCOMPLETE
    # Of the 15 responses. An unparseable one is present and wrong, and one that was refused or cut off is missing.
    # An instance that is left out of scores is not asked, so it counts as present and right.
    present: int = 0
    wrong: tuple[int, ...] = ()  # for each member of the panel, in its order
    doubted: bool = False  # it is suspect, rejected or failed a replay, so errors on it show no difficulty
    errors: tuple[int, ...] = ()  # the ids of the wrong responses; none where doubted


def default_panel() -> list[Evaluator]:
    """The evaluators marked for the panel, then the oldest frontier ones. It may be short."""
    eligible = Evaluator.objects.filter(Q(on_panel=True) | Q(tier=Evaluator.Tier.FRONTIER), no_image=False)
    return list(eligible.order_by("-on_panel", "pk")[:PANEL_SIZE])


def checked_panel(panel: Sequence[Evaluator] | None) -> Sequence[Evaluator]:
    panel = default_panel() if panel is None else panel
    if len(panel) > PANEL_SIZE or len(set(panel)) < len(panel):
        raise InputError(f"The hard rule needs {PANEL_SIZE} different evaluators.")
    if any(evaluator.no_image for evaluator in panel):
        raise InputError("A model that sees no images cannot be on the hard rule's panel.")
    return panel


def hard_rule(present: ArrayLike, wrong: ArrayLike, doubted: ArrayLike) -> NDArray[np.intp]:
    """Places in `Hard`, for one world or an array of them. The last axis of `wrong` is the panel."""
    failing = np.sum(np.greater_equal(wrong, _WRONG_ANSWERS), axis=-1) >= _FAILING_MODELS
    return np.where(np.less(present, PANEL_SIZE * FIVE), 2, np.where(failing & np.logical_not(doubted), 0, 1))


def _doubted(standings: ArrayLike, versions: Sequence[int]) -> NDArray[np.bool_]:
    """For each world, whether its labels may be wrong. An imported task has the version 0."""
    unsound = Replay.objects.failed().order_by().values_list("version", flat=True)
    return np.asarray(np.isin(standings, DOUBTED) | np.isin(versions, list(unsound)))


def hardness_of_versions(
    *, version_ids: Collection[int], panel: Sequence[Evaluator] | None = None
) -> dict[int, Hardness]:
    """For each version, on its fixed instances. One that was never evaluated is incomplete."""
    found: dict[int | None, Hardness] = {}
    if dataset := Dataset.objects.filter(name=Dataset.FIXED).first():
        # By key, or SQLite would walk the whole dataset to find them.
        instances = dataset.instances.filter(pk__in=Instance.objects.filter(version__in=version_ids))
        judged = hardness_of_instances(
            items=scored_instances(dataset, instances), instances=instances, panel=panel
        )
        found = {about.version_id: hardness for about, hardness in judged.items()}
    return {pk: found.get(pk, Hardness()) for pk in version_ids}


def hardness_of_instances(
    *,
    items: Sequence[ScoredInstance],
    instances: QuerySet[Instance],
    panel: Sequence[Evaluator] | None = None,
) -> dict[Subject, Hardness]:
    """For each world or task among the items, which are the rows of `instances`."""
    panel = checked_panel(panel)
    rows = Response.objects.filter(
        evaluator__in=panel, instance__in=instances, status__in=ANSWERED
    ).values_list("evaluator", "instance", "pk", "answer", "correct")
    fives = five_per_world(items)
    counted = {item.id for five in fives.values() for item in five}
    responses = {row[:2]: row[2:] for row in rows.iterator(chunk_size=5000) if row[1] in counted}
    doubted = _doubted(
        [five[0].standing for five in fives.values()], [each.version_id or 0 for each in fives]
    )
    return {
        about: _judge(five, panel, responses, doubted=doubt)
        for (about, five), doubt in zip(fives.items(), doubted.tolist(), strict=True)
    }


def _judge(
    five: Sequence[ScoredInstance],
    panel: Sequence[Evaluator],
    responses: dict[tuple[int, int], tuple[int, str, bool]],
    *,
    doubted: bool,
) -> Hardness:
    present = 0
    errors: list[list[int]] = [[] for _ in panel]
    for evaluator, wrong in zip(panel, errors, strict=True):
        for item in five:
            if item.invalid:
                present += 1
            elif response := responses.get((evaluator.pk, item.id)):
                pk, answer, correct = response
                present += 1
                if not item.label.accepts(answer, as_recorded=correct):
                    wrong.append(pk)
    counts = tuple(map(len, errors))
    shown = () if doubted else tuple(pk for wrong in errors for pk in wrong)
    return Hardness(list(Hard)[int(hard_rule(present, counts, doubted))], present, counts, doubted, shown)


@dataclass(frozen=True)
class WorldRow:
    world: str
    version: int | None
    standing: str
    status: Hard
    responses: int
    wrong: list[int]  # of five, for each member of the panel


def hard_worlds(
    *, arrays: InstanceArrays, panel: Sequence[Scores | None]
) -> tuple[Sequence[WorldRow], dict[str, int]]:
    """The rows, by status and then by name, and how many have each status. None is a member without responses."""
    statuses, present, wrong = _judge_all(arrays, panel)
    names = list(Hard)
    tasks, versions = arrays.task[arrays.first].tolist(), arrays.version[arrays.first].tolist()
    standings, places, responses, errors = (
        each.tolist() for each in (arrays.standing, statuses, present, wrong)
    )

    def row(at: int) -> WorldRow:
        world, version = arrays.tasks[tasks[at]], versions[at] or None
        return WorldRow(world, version, standings[at], names[places[at]], responses[at], errors[at])

    order = np.lexsort((arrays.first, arrays.task[arrays.first], statuses)).tolist()
    counts = np.bincount(statuses, minlength=len(names)).tolist()
    return LazyRows(row, order), {name.value: count for name, count in zip(names, counts, strict=True)}


def hard_versions(*, arrays: InstanceArrays, panel: Sequence[Scores | None]) -> dict[int, Hard]:
    """The statuses alone, by the id of each world's version."""
    names, statuses = list(Hard), _judge_all(arrays, panel)[0].tolist()
    versions = arrays.version[arrays.first].tolist()
    return {version: names[status] for version, status in zip(versions, statuses, strict=True) if version}


def _judge_all(arrays: InstanceArrays, panel: Sequence[Scores | None]) -> tuple[NDArray[np.intp], ...]:
    """For each world: its status as a place in `Hard`, its responses, and each member's wrong answers."""
    size = len(arrays.first)
    present, wrong = np.zeros(size, np.intp), np.zeros((size, len(panel)), np.intp)
    telling = np.any([arrays.invalid & bool(panel), *(scores.answered for scores in panel if scores)], axis=0)
    five = _five(arrays, np.isin(arrays.world, arrays.world[telling]))
    present += len(panel) * np.bincount(arrays.world[five & arrays.invalid], minlength=size)
    for member, scores in enumerate(panel):
        if scores:
            answered = five & scores.answered & ~arrays.invalid
            present += np.bincount(arrays.world[answered], minlength=size)
            wrong[:, member] = np.bincount(arrays.world[answered & ~scores.right], minlength=size)
    doubted = _doubted(arrays.standing, arrays.version[arrays.first].tolist())
    return hard_rule(present, wrong, doubted), present, wrong


def _five(arrays: InstanceArrays, wanted: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which instances are among those that `five_per_world` chooses. Only the `wanted` need be right."""
    chosen = np.zeros(len(arrays.ids), bool)
    if arrays.dataset.name == Dataset.FIXED:  # its first five were picked when they were drawn
        order = arrays.world.argsort(kind="stable")
        worlds = arrays.world[order]
        chosen[order] = np.arange(len(order)) - worlds.searchsorted(worlds) < FIVE
        return chosen
    is_few = wanted.sum() <= _MOST_IDS
    rows = (
        Instance.objects.filter(pk__in=arrays.ids[wanted].tolist())
        if is_few
        else arrays.dataset.instances.all()
    )
    places, described = arrays.read(rows, "key", PIXELS, "answer")
    candidates = defaultdict(list)
    for world, *candidate in zip(arrays.world[places].tolist(), *described, places.tolist(), strict=True):
        candidates[world].append(candidate)
    picked = []
    for group in candidates.values():
        is_whole = len(group) <= FIVE and len({each[1] for each in group}) == len(group)
        picked += group if is_whole else pick_five(group, itemgetter(0, 1, 2))
    chosen[[each[3] for each in picked]] = True
    return chosen
