"""Queues splits, fine-tunes and transfer studies for the admin and the API."""

from dataclasses import asdict
from typing import Any

from django.db import transaction

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.finetunes.models import Finetune, Transfer
from pixelproof.apps.finetunes.services.finetunes import open_finetune
from pixelproof.apps.finetunes.services.splits import check_split
from pixelproof.apps.finetunes.services.transfers import design_of, open_transfer
from pixelproof.apps.jobs import queue
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.uploads import new_token
from pixelproof.errors import InputError
from pixelproof.lora.design import Design
from pixelproof.lora.recipe import Recipe, Setup, part


def queue_split(*, dataset: Dataset, **settings: Any) -> Job:
    check_split(dataset=dataset, design=(design := Design(**settings)))
    params = {"token": new_token(), "dataset_id": dataset.pk, "design": asdict(design)}
    return queue.enqueue(kind="split", label=f"Split {dataset}", params=params)


def queue_finetune(*, name: str, model: str, dataset: Dataset, **settings: Any) -> Finetune:
    """`settings` are fields of Design, Recipe and Setup."""
    recipe, setup = _how(settings)
    design = Design(**part(Design, settings))
    finetune = open_finetune(name=name, model=model, dataset=dataset, recipe=recipe, design=design)
    resume(work=finetune, setup=setup)
    return finetune


def queue_transfer(*, name: str, dataset: Dataset, models: list[str], **settings: Any) -> Transfer:
    """`settings` are `benchmarks`, `anls`, and fields of Design, Recipe and Setup."""
    recipe, setup = _how(settings)
    transfer = open_transfer(
        name=name,
        dataset=dataset,
        base_models=models,
        design=design_of(part(Design, settings)),
        recipe=recipe,
        benchmarks=settings.get("benchmarks", ()),
        anls=settings.get("anls", ()),
    )
    resume(work=transfer, setup=setup)
    return transfer


@transaction.atomic
def resume(*, work: Finetune | Transfer, setup: Setup | None = None) -> Job:
    """Work that is queued already keeps its job. The setup is by default that of its last job."""
    if isinstance(work, Finetune) and work.folder:
        raise InputError(f"Its examples lie in a folder. Run `pixelproof train {work}` on that machine.")
    job = type(work).objects.select_for_update().get(pk=work.pk).job
    if not (job and job.active):
        setup = setup or Setup(**part(Setup, job.params if job else {}))
        setup.processes_for(Recipe(**work.recipe))
        kind, verb = (
            ("train", "Train") if isinstance(work, Finetune) else ("transfer", "Run the transfer study")
        )
        job = queue.enqueue(kind=kind, label=f"{verb} {work}", params={"pk": work.pk, **asdict(setup)})
    work.job = job
    work.save(update_fields=["job"])
    return job


def _how(settings: dict[str, Any]) -> tuple[Recipe, Setup]:
    recipe, setup = Recipe(**part(Recipe, settings)), Setup(**part(Setup, settings))
    setup.processes_for(recipe)  # before anything is stored
    return recipe, setup
