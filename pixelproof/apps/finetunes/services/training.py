"""Trains a fine-tune on this machine, and keeps in shared storage what another would need to go on."""

import shutil
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from django.db import transaction
from django.utils import timezone

from pixelproof.apps.evaluations.services.adapters import fetch_folder, store_folder
from pixelproof.apps.finetunes.models import Finetune, Loss
from pixelproof.apps.finetunes.services import work
from pixelproof.apps.finetunes.services.finetunes import tuned_evaluator
from pixelproof.apps.finetunes.services.splits import split_of, write_parts
from pixelproof.apps.finetunes.services.usable import Usable, require_trainable
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.errors import ConflictError
from pixelproof.infrastructure.scratch import scratch_folder
from pixelproof.infrastructure.storage import store
from pixelproof.lora.design import Design
from pixelproof.lora.examples import read_examples
from pixelproof.lora.hyperparameters import Hyperparameters, Setup
from pixelproof.lora.launch import launch, require_extra
from pixelproof.lora.partition import partitions
from pixelproof.lora.task import Task


def train(*, finetune: Finetune, setup: Setup, progress: Progress = no_progress) -> None:
    """Goes on from the last checkpoint, and does nothing once there is an adapter."""

    def report() -> None:
        progress(finetune.step, finetune.steps)

    with work.running(finetune, waiting=report) as beat, scratch_folder() as folder:

        def tick() -> None:
            beat()
            report()

        if not finetune.adapter:
            require_extra()
            task = _prepare(finetune, setup, folder, tick)
            launch(task, on_event=partial(_record, finetune, task), tick=tick)
            _finish(finetune, task)


def _prepare(finetune: Finetune, setup: Setup, folder: Path, tick: Callable[[], None]) -> Task:
    source = Path(finetune.folder) if finetune.folder else folder / "examples"
    task = Task(folder, finetune.model, source, Hyperparameters(**finetune.recipe), setup)
    setup.processes_for(task.recipe)
    if finetune.dataset:
        require_trainable(finetune.dataset)
        usable, design = Usable(finetune.dataset), Design(**finetune.design)
        if not finetune.split:
            split = split_of(
                next(partitions(usable.candidates, design, noun=usable.dataset.task_noun)), usable
            )
            with transaction.atomic():
                split.save()
                _update(finetune, split=split)
        assert finetune.split
        write_parts(
            usable=usable,
            split=finetune.split,
            design=design,
            folder=source,
            parts=("train", "validation"),
            progress=lambda done, total: tick(),
        )
    examples = read_examples(source)
    if finetune.checkpoint:
        changed = examples.digest != finetune.digest
        if changed and finetune.folder:
            raise ConflictError(f"The examples in {source} have changed since {finetune.name!r} was begun.")
        # Where rulings changed them, the checkpoint has learnt from what is now known to be wrong.
        if changed or not store.exists(finetune.checkpoint):
            _replace_checkpoint(finetune, "", step=0)
        else:
            fetch_folder(name=finetune.checkpoint, into=task.resume)
    finetune.losses.filter(step__gt=finetune.checkpoint_step or -1).delete()
    _update(finetune, digest=examples.digest, examples=len(examples.train), step=finetune.checkpoint_step)
    return task


def _record(finetune: Finetune, task: Task, event: dict[str, Any]) -> None:
    step = event["step"]
    if event["kind"] == "started":
        _update(finetune, steps=event["steps"], machine=event["machine"])
    elif event["kind"] == "loss":
        Loss.objects.update_or_create(finetune=finetune, step=step, defaults={event["part"]: event["value"]})
        _update(finetune, step=step)
    elif event["kind"] == "checkpoint":
        _replace_checkpoint(finetune, _store(finetune, task.checkpoint(step)), step=step)
        shutil.rmtree(task.checkpoint(step))


def _finish(finetune: Finetune, task: Task) -> None:
    adapter = _store(finetune, task.adapter)
    with transaction.atomic():
        evaluator = tuned_evaluator(finetune, adapter=adapter)
        _update(finetune, adapter=adapter, evaluator=evaluator, finished_at=timezone.now())
    _replace_checkpoint(finetune, "", step=0)


def _store(finetune: Finetune, folder: Path) -> str:
    """Under a new name each time, so that the row never names a file that is half written."""
    name = f"finetunes/{finetune.pk}/{folder.name}-{uuid.uuid4().hex[:12]}.zip"
    store_folder(folder=folder, name=name)
    return name


def _replace_checkpoint(finetune: Finetune, name: str, *, step: int) -> None:
    earlier = finetune.checkpoint
    _update(finetune, checkpoint=name, checkpoint_step=step)
    if earlier:
        store.delete(earlier)


def _update(finetune: Finetune, **fields: Any) -> None:
    for name, value in fields.items():
        setattr(finetune, name, value)
    finetune.save(update_fields=list(fields))
