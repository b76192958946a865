"""Draws the five instances on which a world version is evaluated, once and for every model."""

from collections.abc import Sequence
from dataclasses import replace

from pixelproof.apps.catalog.models import Dataset, WorldVersion
from pixelproof.apps.catalog.services.scenes import store_scenes
from pixelproof.apps.catalog.services.worlds import difficulty_for, source_of
from pixelproof.apps.evaluations.services.items import FIXED_DATASET, pick_five
from pixelproof.apps.jobs.registry import Progress
from pixelproof.engine.generate import Scene, generate
from pixelproof.engine.seeds import first_seed
from pixelproof.errors import InputError

_CANDIDATES = 20  # scenes to choose from, so that rare answers are among them


def fixed_dataset() -> Dataset:
    return Dataset.objects.get_or_create(name=FIXED_DATASET, defaults={"not_for_training": True})[0]


def undrawn(versions: Sequence[WorldVersion]) -> list[WorldVersion]:
    drawn = set(
        WorldVersion.objects.filter(instances__dataset__name=FIXED_DATASET).values_list("pk", flat=True)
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
