"""Evaluates worlds on their five fixed instances."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pixelproof.apps.catalog.models import Dataset, WorldVersion
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services import evaluation
from pixelproof.apps.evaluations.services.fixed import draw_fixed, fixed_dataset, undrawn
from pixelproof.apps.evaluations.services.hardness import (
    PANEL_SIZE,
    Hard,
    Hardness,
    hardness_of_versions,
)
from pixelproof.apps.evaluations.services.items import FIVE, FIXED_DATASET, Item, five_per_world, items_of
from pixelproof.apps.evaluations.services.results import DryRun, Evaluation
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.errors import InputError


@dataclass(frozen=True)
class WorldsEvaluation:
    evaluations: list[Evaluation]  # one for each evaluator
    hardness: dict[int, Hardness]  # by version id
    problems: list[str]  # a sentence for each world that gave no instances

    @property
    def cost(self) -> float:
        return sum(each.spending.cost for each in self.evaluations)

    @property
    def stop_reason(self) -> str:
        return next(filter(None, (each.spending.stop_reason for each in self.evaluations)), "")

    def __str__(self) -> str:
        counts = Counter(each.status for each in self.hardness.values())
        rule = ", ".join(f"{counts[status]:,} {status}" for status in Hard)
        return "\n".join([f"Worlds by the hard rule: {rule}.", *self.problems])


def evaluate_worlds(
    *,
    versions: Sequence[WorldVersion],
    evaluators: Sequence[Evaluator],
    cost_cap: float | None = None,
    trust: bool = False,
    progress: Progress = no_progress,
) -> WorldsEvaluation:
    """The cap is for all the evaluators together. If they are three, they are the hard rule's panel."""
    evaluation.check_cap(cost_cap)
    if not versions:
        raise InputError("There are no worlds to evaluate.")
    problems = draw_fixed(versions=versions, trust=trust, progress=progress)
    dataset = fixed_dataset()
    evaluations = evaluation.evaluate_each(
        evaluators=evaluators,
        dataset=dataset,
        items=_items(dataset, versions),
        cost_cap=cost_cap,
        progress=progress,
    )
    panel = evaluators if len(evaluators) == PANEL_SIZE else None
    hardness = hardness_of_versions(version_ids=[version.pk for version in versions], panel=panel)
    return WorldsEvaluation(evaluations, hardness, problems)


def dry_run_worlds(*, versions: Sequence[WorldVersion], evaluator: Evaluator) -> DryRun:
    """Runs no world: one without fixed instances counts as five calls."""
    dataset = Dataset.objects.filter(name=FIXED_DATASET).first()
    if dataset:
        known = evaluation.dry_run(evaluator=evaluator, dataset=dataset, items=_items(dataset, versions))
    else:
        known = DryRun(evaluator.name, 0, 0, evaluation.mean_cost(evaluator))
    more = FIVE * len(undrawn(versions))
    return replace(known, instances=known.instances + more, calls=known.calls + more)


def _items(dataset: Dataset, versions: Sequence[WorldVersion]) -> list[Item]:
    instances = dataset.instances.filter(version__in=versions)
    return [item for five in five_per_world(items_of(dataset, instances)).values() for item in five]
