"""Makes datasets from worlds. Only scenes on which the two programs agree are stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from django.db.models import F

from pixelproof.apps.catalog.models import Dataset, Draw, Instance, World, WorldVersion
from pixelproof.apps.catalog.services.datasets import check_dataset_name, check_not_imported
from pixelproof.apps.catalog.services.draws import Purpose, plan_draw, run_draw
from pixelproof.apps.catalog.services.worlds import current_version, difficulty_for, source_of
from pixelproof.apps.catalog.world_params import Generate
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.apps.jobs.usage import check_known
from pixelproof.engine import seeds
from pixelproof.errors import InputError


@dataclass(frozen=True)
class Generated:
    dataset: Dataset
    instances: int  # all that the dataset now holds
    added: int
    unfit: dict[str, int]  # for each world that had any, the scenes left out because its programs differed
    shortfalls: list[str]  # a sentence for each world that gave too few scenes

    @property
    def summary(self) -> str:
        lines = [f"{self.dataset} holds {self.instances:,} instances, of which {self.added:,} are new."]
        lines += [
            f"{world}: unfit scenes left out: {count}. Replay it." for world, count in self.unfit.items()
        ]
        return "\n".join(lines + self.shortfalls)


def check_request(params: Generate) -> list[World]:
    """Refuses what it can without reading a world, and so before a job is queued. Returns the worlds."""
    check_dataset_name(params.name)
    check_known(params)
    named = World.objects.in_bulk(params.worlds, field_name="slug")
    worlds = [
        *(named[slug] for slug in params.worlds),
        *World.objects.filter(campaign=params.campaign).order_by("slug"),
    ]
    if not worlds:
        raise InputError(
            "There are no worlds to generate from. Name some worlds, or a campaign that has some."
        )
    check_not_imported(params.name)
    return worlds


def generate_dataset(params: Generate, *, trust: bool = False, progress: Progress = no_progress) -> Generated:
    """Brings the dataset up to `per_world` scenes of each world, with an instance for each prompt family.

    The same call again adds nothing, or finishes what was cut short. One world's failure stops no other.
    """
    worlds, purpose, seed = check_request(params), cast(Purpose, params.purpose), params.seed
    versions = {version.pk: version for version in map(current_version, worlds)}
    levels = {pk: difficulty_for(source_of(version), params.difficulty) for pk, version in versions.items()}
    dataset, made = Dataset.objects.get_or_create(name=params.name)
    before = dataset.instances.count()
    draws = [
        plan_draw(
            dataset=dataset,
            version_id=pk,
            purpose=purpose,
            seed=seed,
            difficulty=level,
            scenes=params.per_world,
        )
        for pk, level in levels.items()
    ]
    for version in versions.values():
        # An earlier version can no longer be asked for, so this one takes over what it owed.
        earlier = dataset.draws.filter(version__world=version.world_id, purpose=purpose, seed=seed)
        earlier.exclude(version=version).update(wanted=F("stored"))
    shortfalls = _fill(draws, trust=trust, progress=progress)
    instances = dataset.instances.count()
    if made and not instances:
        dataset.delete()
        raise InputError("\n".join(["No dataset was made.", *shortfalls]))
    unfit = {versions[draw.version_id].world.slug: draw.unfit for draw in draws if draw.unfit}
    return Generated(dataset, instances, instances - before, unfit, shortfalls)


def draw_fresh(
    *,
    dataset: Dataset,
    version: WorldVersion,
    scenes: int,
    seed: int | None = None,
    difficulty: int | None = None,
    purpose: Purpose = "review",
    trust: bool = False,
    progress: Progress = no_progress,
) -> list[Instance]:
    """Adds further scenes of one version, current or not, and returns their instances.

    The seed is random by default. A job should pass one, so that running it again draws no more.
    """
    seeds.require_count(scenes)
    seed = seeds.random_seed() if seed is None else seed
    level = difficulty_for(source_of(version), difficulty)
    draw = plan_draw(
        dataset=dataset, version_id=version.pk, purpose=purpose, seed=seed, difficulty=level, scenes=scenes
    )
    if shortfalls := _fill([draw], trust=trust, progress=progress):
        raise InputError(shortfalls[0])
    drawn = (seeds.first_seed(purpose, seed), draw.next_seed - 1)
    rows = dataset.instances.filter(version=version, difficulty=level, seed__range=drawn, draft=None)
    return list(rows.order_by("pk"))


def _fill(draws: Sequence[Draw], *, trust: bool, progress: Progress) -> list[str]:
    """Runs the draws, and says why each that fell short did."""
    finished, total = 0, sum(draw.wanted for draw in draws)

    def report(done: int, wanted: int) -> None:
        progress(finished + done, total)

    for draw in draws:
        try:
            run_draw(draw=draw, trust=trust, progress=report)
        except InputError as error:
            # The request was at fault and not the world, so the dataset is not left waiting for these scenes.
            Draw.objects.filter(pk=draw.pk, stored=0).delete()
            draw.problem = str(error)
        finished += draw.wanted
        progress(finished, total)
    return [f"{draw}. {draw.problem}" for draw in draws if draw.problem]
