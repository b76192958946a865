"""Draws one world version's scenes into a dataset, a batch at a time."""

from collections.abc import Sequence
from contextlib import closing
from typing import Literal

from django.db import transaction

from pixelproof.apps.catalog.models import Dataset, Draw, WorldVersion
from pixelproof.apps.catalog.services.scenes import store_scenes
from pixelproof.apps.catalog.services.worlds import source_of
from pixelproof.apps.jobs.registry import Progress
from pixelproof.engine.generate import Scene, generate
from pixelproof.engine.results import WorldError
from pixelproof.engine.sandbox.backends import isolation
from pixelproof.engine.seeds import first_seed

Purpose = Literal["review", "evaluation", "training"]
_BATCH = 20


@transaction.atomic
def plan_draw(
    *, dataset: Dataset, version_id: int, purpose: Purpose, seed: int, difficulty: int | None, scenes: int
) -> Draw:
    """The draw with these settings, which may have been begun before."""
    Dataset.objects.select_for_update(no_key=True).get(pk=dataset.pk)  # two calls may start together
    draw, _ = Draw.objects.get_or_create(
        dataset=dataset,
        version_id=version_id,
        purpose=purpose,
        seed=seed,
        difficulty=difficulty,
        defaults={"wanted": scenes, "next_seed": first_seed(purpose, seed)},
    )
    draw.wanted, draw.problem = max(scenes, draw.stored), ""
    draw.save(update_fields=["wanted", "problem"])
    return draw


def run_draw(*, draw: Draw, trust: bool, progress: Progress) -> None:
    """Goes on from where the draw stands. If the world cannot, the reason is left in `draw.problem`."""
    if draw.stored >= draw.wanted:
        return
    version = WorldVersion.objects.select_related("world__campaign").get(pk=draw.version_id)
    before = draw.stored
    outcomes = generate(
        source_of(version),
        first_seed=draw.next_seed,
        count=draw.wanted - before,
        difficulty=draw.difficulty,
        trust=trust,
        progress=lambda done, total: progress(before + done, draw.wanted),
    )
    batch: list[Scene] = []
    try:
        with closing(outcomes):
            for outcome in outcomes:
                if not isinstance(outcome, Scene):
                    draw.unfit += 1
                    continue
                batch.append(outcome)
                if len(batch) == _BATCH:
                    _store(draw, version, batch)
                    batch = []
    except WorldError as error:
        draw.problem = str(error)
        draw.save(update_fields=["problem"])
    if batch:
        _store(draw, version, batch)


def _store(draw: Draw, version: WorldVersion, scenes: Sequence[Scene]) -> None:
    # The same seeds give the same rows, so neither a crash here nor a call beside this one does harm.
    store_scenes(dataset=draw.dataset, version=version, scenes=scenes)
    draw.stored += len(scenes)
    draw.next_seed = scenes[-1].seed + 1
    Draw.objects.filter(pk=draw.pk, stored__lt=draw.stored).update(
        stored=draw.stored, unfit=draw.unfit, next_seed=draw.next_seed, isolation=isolation()
    )
