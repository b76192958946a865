"""A finished transfer study with simulated losses and scores. No model is trained."""

import random
from dataclasses import asdict

from django.utils import timezone

from benchmarks.scale.inserting import insert
from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.finetunes.models import Benchmark, Finetune, Loss, Score, Split, Transfer
from pixelproof.lora.design import Design
from pixelproof.lora.hyperparameters import Hyperparameters

_MODELS = ("simulated/small", "simulated/medium", "simulated/large")


def store_transfer(dataset: Dataset, outside: Dataset, *, repeats: int, rng: random.Random) -> None:
    """A tenth of the worlds are held out, and every checkpoint is also tested on the outside dataset."""
    rows = list(dataset.instances.values_list("pk", "task"))
    worlds, images = (
        sorted({task for _, task in rows}),
        list(outside.instances.values_list("image", flat=True)),
    )
    design = Design(hold_out_worlds=len(worlds) // 10, repeats=repeats)
    work = {
        "dataset": dataset,
        "design": asdict(design),
        "recipe": asdict(Hyperparameters()),
        "finished_at": timezone.now(),
    }
    transfer = Transfer.objects.create(name="simulated", base_models=_MODELS, **work)
    benchmark = Benchmark.objects.create(transfer=transfer, dataset=outside, anls=False)
    for repeat in range(repeats):
        held = set(rng.sample(worlds, design.hold_out_worlds))
        kept = [pk for pk, task in rows if task not in held]
        members = {
            "train": kept[50:],
            "validation": kept[:50],
            "test": [pk for pk, task in rows if task in held],
        }
        summary = {part: len(ids) for part, ids in members.items()} | {
            "test_worlds": sorted(held),
            "left_out": {},
        }
        split = Split.objects.create(label="New worlds", repeat=repeat, members=members, summary=summary)
        for model in _MODELS:
            steps = len(kept) // 32
            finetune = Finetune.objects.create(
                name=f"{model}-{repeat}",
                model=model,
                split=split,
                transfer=transfer,
                step=steps,
                steps=steps,
                **work,
            )
            insert(
                Loss, ({"step": at, "train": 1 / at} for at in range(1, steps + 1)), finetune_id=finetune.pk
            )
            for test, names, size in ((None, sorted(held), 5), (benchmark, images, 1)):
                clusters = {name[:16]: [size, rng.randint(0, size), rng.randint(0, size)] for name in names}
                counts = {"base_unanswered": 0, "tuned_unanswered": 0, "missing": 0}
                Score.objects.create(finetune=finetune, benchmark=test, clusters=clusters, **counts)
