"""Queues the work that has a job for each world, or for one instance."""

from django.db.models import Q, QuerySet

from pixelproof.apps.catalog.models import Instance, World
from pixelproof.apps.catalog.services.rerenders import with_instances
from pixelproof.apps.catalog.world_params import MeasureMask, OnEachWorld, Rerender
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.queue import submit, submit_group
from pixelproof.errors import InputError


def queue_for_each(params: OnEachWorld, worlds: QuerySet[World] | None = None) -> Job:
    """`worlds` are by default those that `params` names. Re-rendering leaves out those without instances."""
    if worlds is None:
        if not (params.worlds or params.campaign):
            raise InputError("Name some worlds or a campaign.")
        worlds = World.objects.filter(Q(slug__in=params.worlds) | Q(campaign=params.campaign))
    if isinstance(params, Rerender):
        worlds = with_instances(worlds=worlds)
    jobs = {
        f"{params.verb} {slug}": params.but(worlds=(), campaign=None, version=version)
        for slug, version in worlds.order_by("slug").values_list("slug", "current")
    }
    if not jobs:
        raise InputError("No worlds were chosen.")
    if len(jobs) > 1:
        return submit_group(jobs, label=f"{params.verb} {len(jobs):,} worlds")
    label, only = jobs.popitem()
    return submit(only, label=label)


def queue_mask(*, instance: Instance) -> Job:
    if (instance.draft or instance).version_id is None:
        raise InputError(f"{instance} was imported, so it has no inverse program to measure.")
    return submit(MeasureMask(instance=instance.pk, dataset=instance.dataset.name), label=f"Mask {instance}")


def mask_job(*, instance: Instance) -> Job | None:
    return Job.objects.filter(kind=MeasureMask.kind, params__instance=instance.pk).order_by("pk").last()
