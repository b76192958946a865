"""Draws fresh instances for a targeted study. That runs world code, so it is a job."""

from collections import Counter
from collections.abc import Callable, Sequence

from django.db.models import Count, Q, QuerySet

from pixelproof.apps.catalog.models import Dataset, Instance, WorldVersion
from pixelproof.apps.catalog.services.generation import draw_fresh
from pixelproof.apps.jobs import queue
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.engine.seeds import random_seed
from review.models import Reserve, Study
from review.params import DrawFresh
from review.services import sampling

SCENES = 16
MOST_DRAWS = 6  # of one world for one study


def can_draw(study: Study) -> Callable[[int], bool]:
    """For a world version: no draw of it is under way, has failed or was cancelled, and it has draws left."""
    jobs = [(params["version"], status) for params, status in _jobs(study).values_list("params", "status")]
    stopped = {version for version, status in jobs if status != Job.Status.DONE}
    made = Counter(version for version, _ in jobs)
    return lambda version: version not in stopped and made[version] < MOST_DRAWS


def is_drawing(study: Study) -> bool:
    return _jobs(study).filter(status__in=Job.ACTIVE).exists()


def being_drawn(study: Study) -> set[int]:
    """The world versions that have a draw under way."""
    return {
        params["version"]
        for params in _jobs(study).filter(status__in=Job.ACTIVE).values_list("params", flat=True)
    }


def drawn_for(study: Study) -> QuerySet[Instance]:
    return Instance.objects.filter(dataset__name=_dataset_name(study))


def cancel_draws(*, study: Study) -> None:
    for job in _jobs(study).filter(status__in=Job.ACTIVE):
        queue.cancel(job=job)


def queue_draws(*, study: Study, version_ids: Sequence[int]) -> None:
    """The caller holds the study's lock."""
    versions = WorldVersion.objects.filter(pk__in=list(filter(can_draw(study), version_ids)))
    for pk, world in versions.values_list("pk", "world__slug"):
        params = DrawFresh(study=study.pk, version=pk, seed=random_seed())
        queue.submit(params, label=f"Draw instances of {world} for the study {study}")


def draw(*, study: Study, version: WorldVersion, seed: int, progress: Progress = no_progress) -> int:
    """Adds to the study's reserve, at the difficulty that its dataset mostly has, and says how many.

    They go in a dataset of their own: the one under study must not fill up with its most doubtful worlds.
    """
    if study.status == Study.Status.CLOSED:
        return 0
    levels = study.dataset.instances.filter(version=version).values_list("difficulty").annotate(n=Count("pk"))
    difficulty = levels.order_by("-n", "difficulty")[0][0]
    dataset, _ = Dataset.objects.get_or_create(name=_dataset_name(study))
    drawn = draw_fresh(
        dataset=dataset, version=version, scenes=SCENES, seed=seed, difficulty=difficulty, progress=progress
    )
    held = Instance.objects.filter(
        Q(pk__in=study.reserves.values("instance")) | Q(pk__in=study.items.values("instance")),
        task=version.world.slug,
    )
    new = sampling.candidates(
        study, among=Instance.objects.filter(pk__in=[each.pk for each in drawn]), besides=held
    )
    reserves = [Reserve(study=study, instance_id=pk, stratum=name, group=group) for pk, name, group in new]
    Reserve.objects.bulk_create(reserves, ignore_conflicts=True)
    return len(reserves)


def _dataset_name(study: Study) -> str:
    return f"fresh-for-{study.slug}"


def _jobs(study: Study) -> QuerySet[Job]:
    return Job.objects.filter(kind=DrawFresh.kind, params__study=study.pk)
