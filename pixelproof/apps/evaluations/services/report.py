"""A dataset's model report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console.hooks import human_answers
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services.accuracy import GROUPINGS, Row, accuracy_rows
from pixelproof.apps.evaluations.services.hard_worlds import WorldRow, hard_worlds
from pixelproof.apps.evaluations.services.hardness import checked_panel
from pixelproof.apps.evaluations.services.instance_arrays import CHANCE, InstanceArrays
from pixelproof.apps.evaluations.services.scores import scores_of
from pixelproof.apps.evaluations.services.tally import RULES
from pixelproof.errors import InputError
from pixelproof.stats.intervals import Estimate


@dataclass(frozen=True)
class ModelReport:
    dataset: str
    instances: int
    ruled_out: int  # invalid, or of a rejected world: they enter no accuracy
    rows: Sequence[Row]
    panel: list[str]
    worlds: Sequence[WorldRow]
    hard_counts: dict[str, int]

    def as_json(self) -> dict[str, Any]:
        rows = [
            {name: vars(value) if isinstance(value, Estimate) else value for name, value in vars(row).items()}
            for row in self.rows
        ]
        return vars(self) | {"rows": rows, "worlds": list(map(vars, self.worlds)), "rules": RULES}


def model_report(
    *,
    dataset: Dataset,
    actor: str,
    groupings: Sequence[str] = tuple(GROUPINGS),
    panel: Sequence[Evaluator] | None = None,
) -> ModelReport:
    """`actor` is who looks: the human figures are results of studies, which log each look."""
    if unknown := set(groupings) - set(GROUPINGS):
        raise InputError(f"A report is by {', '.join(GROUPINGS)}; not by {', '.join(sorted(unknown))}.")
    panel = checked_panel(panel)
    sheet = InstanceArrays(dataset, [CHANCE, *(GROUPINGS[by] for by in groupings)])
    marks = scores_of(sheet)
    names = dict(Evaluator.objects.values_list("pk", "name"))
    worlds, hard_counts = hard_worlds(sheet=sheet, panel=[marks.get(member.pk) for member in panel])
    return ModelReport(
        dataset=dataset.name,
        instances=int(sheet.counted.sum()),
        ruled_out=int((~sheet.counted).sum()),
        rows=accuracy_rows(
            sheet=sheet,
            marks={names[pk]: each for pk, each in marks.items()},
            humans=human_answers(dataset=dataset, actor=actor) if marks else [],
            groupings=list(dict.fromkeys(groupings)),
        ),
        panel=[evaluator.name for evaluator in panel],
        worlds=worlds,
        hard_counts=hard_counts,
    )
