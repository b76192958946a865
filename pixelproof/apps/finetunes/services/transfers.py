"""Records a transfer study, and fixes its splits and checkpoints."""

from itertools import product
from typing import Any

from django.db import transaction

from pixelproof.answers.metrics import Metric
from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.datasets import get_dataset
from pixelproof.apps.finetunes.models import Benchmark, Finetune, Split, Transfer
from pixelproof.apps.finetunes.params import NewTransfer
from pixelproof.apps.finetunes.services import work
from pixelproof.apps.finetunes.services.splits import split_of
from pixelproof.apps.finetunes.services.usable import Usable, pixel_hashes, require_trainable
from pixelproof.errors import ConflictError
from pixelproof.lora.design import Design
from pixelproof.lora.hyperparameters import MAX_SEED
from pixelproof.lora.partition import partitions


def open_transfer(params: NewTransfer) -> Transfer:
    """The study of this name. Its settings can be replaced until it has a checkpoint."""
    work.check_name(name := params.name)
    require_trainable(dataset := get_dataset(name=params.dataset))
    benchmarks = [get_dataset(name=each) for each in (*params.benchmarks, *params.anls)]
    tests = {each.pk: each.name in params.anls or each.metric == Metric.ANLS for each in benchmarks}
    settings: dict[str, Any] = {
        "dataset": dataset,
        "base_models": list(dict.fromkeys(map(work.model_name, params.models))),
        "design": params.design.as_json(),
        "recipe": params.recipe.as_json(),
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
        found = partitions(
            usable.candidates,
            Design(**transfer.design),
            noun=usable.dataset.task_noun,
            benchmark_pixels=pixels,
        )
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
