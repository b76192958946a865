"""Jobs that run worlds. A world's job names the version that was current when it was queued."""

from typing import Any

from pixelproof.apps.catalog.models import CheckRun, Instance, Replay, World, WorldVersion
from pixelproof.apps.catalog.services.checks import verify_version
from pixelproof.apps.catalog.services.generation import generate_dataset
from pixelproof.apps.catalog.services.patterns import mask_of, measure_version
from pixelproof.apps.catalog.services.replays import replay_version
from pixelproof.apps.catalog.services.rerenders import rerender_version
from pixelproof.apps.jobs.registry import Outcome, Progress, handler


@handler("verify")
def verify(*, progress: Progress, version: int, **options: Any) -> Outcome:
    run, _ = verify_version(version=WorldVersion.objects.get(pk=version), progress=progress, **options)
    return _outcome(run, "check")


@handler("replay")
def replay(*, progress: Progress, version: int, **options: Any) -> Outcome:
    run, _ = replay_version(version=WorldVersion.objects.get(pk=version), progress=progress, **options)
    return _outcome(run, "replay")


@handler("rerender")
def rerender(*, progress: Progress, version: int) -> Outcome:
    return _outcome(
        rerender_version(version=WorldVersion.objects.get(pk=version), progress=progress), "replay"
    )


@handler("pattern")
def pattern(*, progress: Progress, version: int) -> Outcome:
    found = measure_version(version=WorldVersion.objects.get(pk=version), progress=progress)
    link = f"{found.version.get_absolute_url()}#pattern"
    return Outcome(f"{str(found).capitalize()}.", link, {"pattern": found.pk})


@handler("mask")
def mask(*, progress: Progress, instance: int) -> Outcome:
    record = Instance.objects.get(pk=instance)
    found = mask_of(instance=record, progress=progress)
    return Outcome(f"{str(found).capitalize()}.", record.get_absolute_url(), {"cells": found.cells})


@handler("generate")
def generate(*, progress: Progress, worlds: list[int], **options: Any) -> Outcome:
    chosen = sorted(World.objects.in_bulk(worlds).values(), key=str)
    made = generate_dataset(worlds=chosen, progress=progress, **options)
    data = {"dataset": made.dataset.pk, "instances": made.instances, "added": made.added}
    return Outcome(made.summary, made.dataset.get_absolute_url(), data, passed=not made.shortfalls)


def _outcome(run: CheckRun | Replay, key: str) -> Outcome:
    return Outcome(run.summary, run.get_absolute_url(), {key: run.pk}, passed=run.passed)
