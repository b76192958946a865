"""Evaluates worlds on their five fixed instances, which are drawn once and serve every model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pixelproof.apps.catalog.models import Dataset, WorldVersion
from pixelproof.apps.catalog.services.scenes import store_scenes
from pixelproof.apps.catalog.services.worlds import difficulty_for, source_of
from pixelproof.apps.evaluations.models import Evaluator, Scoring
from pixelproof.apps.evaluations.services import evaluation
from pixelproof.apps.evaluations.services.hardness import (
    PANEL_SIZE,
    Hard,
    Hardness,
    hardness_of_versions,
)
from pixelproof.apps.evaluations.services.results import DryRun, Evaluation
from pixelproof.apps.evaluations.services.scored_instances import (
    FIVE,
    ScoredInstance,
    five_per_world,
    pick_five,
    scored_instances,
)
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.engine.generate import Scene, generate
from pixelproof.engine.seeds import first_seed
from pixelproof.errors import InputError

_CANDIDATES = 20  # scenes to choose from, so that rare answers are among them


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
    scoring: str = Scoring.READ,
) -> WorldsEvaluation:
    """The cap is for all the evaluators together. If they are three, they are the hard rule's panel."""
    if not versions:
        raise InputError("There are no worlds to evaluate.")
    problems = draw_fixed(versions=versions, trust=trust, progress=progress)
    dataset = fixed_dataset()
    evaluations = evaluation.evaluate_each(
        evaluators=evaluators,
        dataset=dataset,
        items=_scored(dataset, versions),
        cost_cap=cost_cap,
        progress=progress,
        scoring=scoring,
    )
    panel = (
        evaluators
        if len(evaluators) == PANEL_SIZE and not any(each.no_image for each in evaluators)
        else None
    )
    hardness = hardness_of_versions(version_ids=[version.pk for version in versions], panel=panel)
    return WorldsEvaluation(evaluations, hardness, problems)


def dry_run_worlds(*, versions: Sequence[WorldVersion], evaluator: Evaluator) -> DryRun:
    """Runs no world: one without fixed instances counts as five calls."""
    dataset = Dataset.objects.filter(name=Dataset.FIXED).first()
    if dataset:
        known = evaluation.dry_run(evaluator=evaluator, dataset=dataset, items=_scored(dataset, versions))
    else:
        known = DryRun(evaluator.name, 0, 0, evaluation.mean_cost(evaluator))
    more = FIVE * len(undrawn(versions))
    return replace(known, instances=known.instances + more, calls=known.calls + more)


def _scored(dataset: Dataset, versions: Sequence[WorldVersion]) -> list[ScoredInstance]:
    instances = dataset.instances.filter(version__in=versions)
    fives = five_per_world(scored_instances(dataset, instances)).values()
    return [item for five in fives for item in five if not item.invalid]


def fixed_dataset() -> Dataset:
    return Dataset.objects.get_or_create(name=Dataset.FIXED, defaults={"not_for_training": True})[0]


def undrawn(versions: Sequence[WorldVersion]) -> list[WorldVersion]:
    drawn = set(
        WorldVersion.objects.filter(instances__dataset__name=Dataset.FIXED).values_list("pk", flat=True)
    )
    return [version for version in versions if version.pk not in drawn]


def draw_fixed(*, versions: Sequence[WorldVersion], trust: bool, progress: Progress) -> list[str]:
    """Draws for the versions that have none yet, and says why each that could not be drawn failed."""
    dataset, problems, waiting = fixed_dataset(), [], undrawn(versions)
    for done, version in enumerate(waiting):
        try:
            _draw(dataset, version, trust, lambda *_, done=done: progress(done, len(waiting)))
        except InputError as error:
            problems.append(f"{version.world}: {error}")
    return problems


def _draw(dataset: Dataset, version: WorldVersion, trust: bool, progress: Progress) -> None:
    source = source_of(version)
    level = difficulty_for(source, None)
    start = first_seed("evaluation", 0)
    outcomes = generate(
        source, first_seed=start, count=_CANDIDATES, difficulty=level, trust=trust, progress=progress
    )
    candidates = [
        replace(scene, questions=(question,))
        for scene in outcomes
        if isinstance(scene, Scene)
        for question in scene.questions
    ]
    five = sorted(pick_five(candidates, _describe), key=lambda scene: scene.seed)
    store_scenes(dataset=dataset, version=version, scenes=five)


def _describe(scene: Scene) -> tuple[str, str, str]:
    (question,) = scene.questions
    return f"{scene.seed} {question.family}", scene.pixel_digest, question.answer
