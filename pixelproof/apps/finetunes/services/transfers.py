"""Records a transfer study, and fixes its splits and checkpoints."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from django.db import transaction

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.finetunes.models import Benchmark, Finetune, Split, Transfer
from pixelproof.apps.finetunes.services import work
from pixelproof.apps.finetunes.services.finetunes import as_stored
from pixelproof.apps.finetunes.services.splits import split_of
from pixelproof.apps.finetunes.services.usable import Usable, pixel_hashes, require_trainable
from pixelproof.errors import ConflictError, InputError
from pixelproof.lora.design import Design
from pixelproof.lora.partition import partitions
from pixelproof.lora.recipe import MAX_SEED, Recipe


def design_of(settings: dict[str, Any]) -> Design:
    """A study has four checkpoints unless told otherwise, as the method's have, or one for each profile."""
    design = Design(**settings)
    return design if "repeats" in settings or design.kind == "profile" else replace(design, repeats=4)


def open_transfer(
    *,
    name: str,
    dataset: Dataset,
    base_models: Sequence[str],
    design: Design,
    recipe: Recipe,
    benchmarks: Sequence[Dataset] = (),
    anls: Collection[Dataset] = (),
) -> Transfer:
    """The study of this name. Its settings can be replaced until it has a checkpoint.

    `anls` are further benchmarks, or some of `benchmarks`, to score by ANLS though that is not their metric.
    """
    work.check_name(name)
    require_trainable(dataset)
    tests = {each.pk: each in anls or each.metric == Dataset.Metric.ANLS for each in (*benchmarks, *anls)}
    if not base_models:
        raise InputError("A study needs a base model.")
    if not design.kind and not tests:
        raise InputError(
            "A study needs a test: hold out worlds, a profile or an experiment, or name a benchmark."
        )
    if dataset.pk in tests:
        raise InputError(f"{dataset.name!r} cannot be both the training data and a benchmark.")
    settings: dict[str, Any] = {
        "dataset": dataset,
        "base_models": list(dict.fromkeys(map(work.model_name, base_models))),
        "design": as_stored(design),
        "recipe": as_stored(recipe),
    }
    with transaction.atomic():
        found, new = Transfer.objects.get_or_create(name=name, defaults=settings)
        if new:
            _add_benchmarks(found, tests)
    old = {key: getattr(found, key) for key in settings}
    old["benchmarks"] = dict(found.benchmarks.values_list("dataset", "anls"))
    if changed := work.differences(old, settings | {"benchmarks": tests}):
        if found.finetunes.exclude(checkpoint="", adapter="").exists():
            raise ConflictError(
                f"{name!r} was run with other settings ({', '.join(changed)}). Choose another name."
            )
        with work.idle(found), transaction.atomic():
            found.finetunes.all().delete()
            found.benchmarks.all().delete()
            Split.objects.filter(finetunes=None).delete()
            Transfer.objects.filter(pk=found.pk).update(**settings, error="")
            _add_benchmarks(found, tests)
        found.refresh_from_db()
    return found


def lay_out(*, transfer: Transfer, usable: Usable) -> list[Finetune]:
    """The study's fine-tunes, which the first call makes: a dataset that grows later changes no split."""
    if not transfer.finetunes.exists():
        outside = Instance.objects.filter(dataset__in=transfer.benchmarks.values("dataset"))
        pixels = {image for each in pixel_hashes(outside).values() for image in each}
        found = partitions(usable.candidates, Design(**transfer.design), benchmark_pixels=pixels)
        splits = [split_of(partition, usable) for partition in found]
        with transaction.atomic():
            Split.objects.bulk_create(splits)
            Finetune.objects.bulk_create(
                Finetune(
                    name=f"{transfer.name}/{number}",
                    transfer=transfer,
                    model=model,
                    dataset=transfer.dataset,
                    split=split,
                    design=transfer.design,
                    recipe=transfer.recipe
                    | {"seed": (transfer.recipe["seed"] + split.repeat) % (MAX_SEED + 1)},
                )
                for number, (model, split) in enumerate(product(transfer.base_models, splits), 1)
            )
    return list(transfer.finetunes.select_related("split").order_by("pk"))


def _add_benchmarks(transfer: Transfer, tests: dict[int, bool]) -> None:
    Benchmark.objects.bulk_create(
        Benchmark(transfer=transfer, dataset_id=pk, anls=anls) for pk, anls in tests.items()
    )
