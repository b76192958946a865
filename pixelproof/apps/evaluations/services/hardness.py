"""The hard rule: at least two of three models get two or more of a world's five instances wrong."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from django.db.models import Q, QuerySet
from numpy.typing import ArrayLike, NDArray

from pixelproof.apps.catalog.models import Dataset, Instance, Standing
from pixelproof.apps.catalog.services.standings import Subject
from pixelproof.apps.evaluations.models import Evaluator, Response
from pixelproof.apps.evaluations.services.items import FIVE, FIXED_DATASET, Item, five_per_world, items_of
from pixelproof.apps.evaluations.services.tally import ANSWERED
from pixelproof.errors import InputError

PANEL_SIZE = 3
_WRONG_ANSWERS = 2
_FAILING_MODELS = 2
DOUBTED = (Standing.Audit.SUSPECT.value, Standing.Ruling.REJECTED.value)


class Hard(StrEnum):
    HARD = "hard"
    NOT_HARD = "not hard"
    INCOMPLETE = "incomplete"


@dataclass(frozen=True)
class Hardness:
    status: Hard = Hard.INCOMPLETE
    present: int = 0  # of the 15 responses. An unparseable one is present and wrong; a refusal is missing.
    wrong: tuple[int, ...] = ()  # for each member of the panel, in its order
    doubted: bool = False  # the world is suspect or rejected, so errors on it show no difficulty
    errors: tuple[int, ...] = ()  # the ids of the wrong responses; none where doubted


def default_panel() -> list[Evaluator]:
    """The evaluators marked for the panel, then the oldest frontier ones. It may be short."""
    eligible = Evaluator.objects.filter(Q(on_panel=True) | Q(tier=Evaluator.Tier.FRONTIER))
    return list(eligible.order_by("-on_panel", "pk")[:PANEL_SIZE])


def checked_panel(panel: Sequence[Evaluator] | None) -> Sequence[Evaluator]:
    panel = default_panel() if panel is None else panel
    if len(panel) > PANEL_SIZE or len(set(panel)) < len(panel):
        raise InputError(f"The hard rule needs {PANEL_SIZE} different evaluators.")
    return panel


def hard_rule(present: ArrayLike, wrong: ArrayLike, doubted: ArrayLike) -> NDArray[np.intp]:
    """Places in `Hard`, for one world or an array of them. The last axis of `wrong` is the panel."""
    failing = np.sum(np.greater_equal(wrong, _WRONG_ANSWERS), axis=-1) >= _FAILING_MODELS
    return np.where(np.less(present, PANEL_SIZE * FIVE), 2, np.where(failing & np.logical_not(doubted), 0, 1))


def hardness_of_versions(
    *, version_ids: Collection[int], panel: Sequence[Evaluator] | None = None
) -> dict[int, Hardness]:
    """For each version, on its fixed instances. One that was never evaluated is incomplete."""
    found: dict[int | None, Hardness] = {}
    if dataset := Dataset.objects.filter(name=FIXED_DATASET).first():
        # By key, or SQLite would walk the whole dataset to find them.
        instances = dataset.instances.filter(pk__in=Instance.objects.filter(version__in=version_ids))
        judged = hardness_of_items(items=items_of(dataset, instances), instances=instances, panel=panel)
        found = {about.version_id: hardness for about, hardness in judged.items()}
    return {pk: found.get(pk, Hardness()) for pk in version_ids}


def hardness_of_items(
    *, items: Sequence[Item], instances: QuerySet[Instance], panel: Sequence[Evaluator] | None = None
) -> dict[Subject, Hardness]:
    """For each world or task among the items, which are the rows of `instances`."""
    panel = checked_panel(panel)
    rows = Response.objects.filter(
        evaluator__in=panel, instance__in=instances, status__in=ANSWERED
    ).values_list("evaluator", "instance", "pk", "answer", "correct")
    fives = five_per_world(items)
    counted = {item.id for five in fives.values() for item in five}
    responses = {row[:2]: row[2:] for row in rows.iterator(chunk_size=5000) if row[1] in counted}
    return {about: _judge(five, panel, responses) for about, five in fives.items()}


def _judge(
    five: Sequence[Item],
    panel: Sequence[Evaluator],
    responses: dict[tuple[int, int], tuple[int, str, bool]],
) -> Hardness:
    present = 0
    errors: list[list[int]] = [[] for _ in panel]
    for evaluator, wrong in zip(panel, errors, strict=True):
        for item in five:
            if response := responses.get((evaluator.pk, item.id)):
                pk, answer, correct = response
                present += 1
                if not item.invalid and not item.is_right(answer, as_recorded=correct):
                    wrong.append(pk)
    doubted, counts = five[0].standing in DOUBTED, tuple(map(len, errors))
    shown = () if doubted else tuple(pk for wrong in errors for pk in wrong)
    return Hardness(list(Hard)[int(hard_rule(present, counts, doubted))], present, counts, doubted, shown)
