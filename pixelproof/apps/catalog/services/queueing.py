"""Queues the catalogue's work for the admin and the API. A job for each world lets workers share it."""

from typing import Any

from django.db.models import QuerySet

from pixelproof.apps.catalog.models import Instance, World
from pixelproof.apps.catalog.services.draws import Purpose
from pixelproof.apps.catalog.services.generation import check_request
from pixelproof.apps.catalog.services.rerenders import with_instances
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.queue import enqueue, enqueue_group
from pixelproof.engine.replay import DEFAULT_SCENES
from pixelproof.errors import InputError


def queue_verify(*, worlds: QuerySet[World], seed: int | None = None, difficulty: int | None = None) -> Job:
    return _for_each(worlds, "verify", "Verify", {"seed": seed, "difficulty": difficulty})


def queue_replay(
    *,
    worlds: QuerySet[World],
    scenes: int = DEFAULT_SCENES,
    seed: int | None = None,
    difficulty: int | None = None,
) -> Job:
    return _for_each(worlds, "replay", "Replay", {"scenes": scenes, "seed": seed, "difficulty": difficulty})


def queue_rerender(*, worlds: QuerySet[World]) -> Job:
    """Leaves out the worlds that have no instances."""
    return _for_each(with_instances(worlds=worlds), "rerender", "Re-render the instances of", {})


def queue_pattern(*, worlds: QuerySet[World]) -> Job:
    return _for_each(worlds, "pattern", "Measure the pattern of", {})


def queue_generate(
    *,
    worlds: QuerySet[World],
    name: str,
    per_world: int,
    seed: int = 0,
    difficulty: int | None = None,
    purpose: Purpose = "review",
) -> Job:
    chosen = list(World.objects.filter(pk__in=worlds.values("pk")).only("pk"))
    check_request(name=name, worlds=chosen, per_world=per_world, seed=seed, purpose=purpose)
    params = {
        "name": name,
        "per_world": per_world,
        "seed": seed,
        "difficulty": difficulty,
        "purpose": purpose,
    }
    return enqueue(
        kind="generate", label=f"Generate {name}", params=params | {"worlds": [w.pk for w in chosen]}
    )


def queue_mask(*, instance: Instance) -> Job:
    """The job that is already measuring it, if there is one."""
    if (instance.draft or instance).version_id is None:
        raise InputError(f"{instance} was imported, so it has no inverse program to measure.")
    if (job := mask_job(instance=instance)) and job.active:
        return job
    return enqueue(kind="mask", label=f"Mask {instance}", params={"instance": instance.pk})


def mask_job(*, instance: Instance) -> Job | None:
    return Job.objects.filter(kind="mask", params__instance=instance.pk).order_by("pk").last()


def _for_each(worlds: QuerySet[World], kind: str, verb: str, params: dict[str, Any]) -> Job:
    chosen = worlds.order_by("slug").values_list("slug", "current")
    jobs = [(f"{verb} {slug}", params | {"version": version}) for slug, version in chosen]
    if not jobs:
        raise InputError("No worlds were chosen.")
    if len(jobs) == 1:
        return enqueue(kind=kind, label=jobs[0][0], params=jobs[0][1])
    return enqueue_group(kind=kind, label=f"{verb} {len(jobs):,} worlds", children=jobs)
