"""A dataset's model report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services.accuracy import GROUPINGS, Row, accuracy_rows
from pixelproof.apps.evaluations.services.hardness import Hard, default_panel, hardness_of_items
from pixelproof.apps.evaluations.services.humans import human_answers
from pixelproof.apps.evaluations.services.items import items_of
from pixelproof.apps.evaluations.services.tally import RULES
from pixelproof.errors import InputError


@dataclass(frozen=True)
class WorldRow:
    world: str
    version: int | None
    standing: str
    status: Hard
    responses: int
    wrong: list[int]  # of five, for each member of the panel


@dataclass(frozen=True)
class Report:
    dataset: str
    instances: int
    ruled_out: int  # invalid, or of a rejected world: they enter no accuracy
    rows: list[Row]
    panel: list[str]
    worlds: list[WorldRow]

    @property
    def hard_counts(self) -> dict[str, int]:
        counts = Counter(world.status for world in self.worlds)
        return {status.value: counts[status] for status in Hard}

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"rules": RULES, "hard_counts": self.hard_counts}


def model_report(
    *,
    dataset: Dataset,
    actor: str,
    groupings: Sequence[str] = tuple(GROUPINGS),
    panel: Sequence[Evaluator] | None = None,
) -> Report:
    """`actor` is who looks: the human figures are results of studies, which log each look."""
    if unknown := set(groupings) - set(GROUPINGS):
        raise InputError(f"A report is by {', '.join(GROUPINGS)}; not by {', '.join(sorted(unknown))}.")
    panel = default_panel() if panel is None else panel
    items = items_of(dataset)
    counted = [item for item in items if not item.ruled_out]
    standings = {item.subject: item.standing for item in items}
    hardness = hardness_of_items(items=items, instances=dataset.instances.all(), panel=panel)
    order = list(Hard)
    worlds = [
        WorldRow(about.task, about.version_id, standings[about], hard.status, hard.present, list(hard.wrong))
        for about, hard in hardness.items()
    ]
    return Report(
        dataset=dataset.name,
        instances=len(counted),
        ruled_out=len(items) - len(counted),
        rows=accuracy_rows(
            dataset=dataset,
            items=counted,
            humans=human_answers(dataset=dataset, actor=actor),
            groupings=list(dict.fromkeys(groupings)),
        ),
        panel=[evaluator.name for evaluator in panel],
        worlds=sorted(worlds, key=lambda row: (order.index(row.status), row.world)),
    )
