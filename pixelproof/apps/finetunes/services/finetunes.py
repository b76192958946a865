"""Records a fine-tune, and the evaluators that stand for it and for its base."""

import shlex
from typing import Any

from django.db import transaction

from pixelproof.apps.catalog.services.datasets import get_dataset
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services.adapters import STORED
from pixelproof.apps.evaluations.services.evaluators import evaluator_with
from pixelproof.apps.finetunes.models import Finetune, Split
from pixelproof.apps.finetunes.params import NewFinetune
from pixelproof.apps.finetunes.services import work
from pixelproof.apps.finetunes.services.usable import require_trainable
from pixelproof.errors import ConflictError
from pixelproof.lora.design import Design
from pixelproof.lora.examples import read_examples


def open_finetune(params: NewFinetune) -> Finetune:
    """The fine-tune of this name. Its settings can be replaced until it has a checkpoint."""
    work.check_name(name := params.name)
    dataset, folder = get_dataset(name=params.dataset) if params.dataset else None, params.data
    if dataset:
        require_trainable(dataset)
    settings: dict[str, Any] = {
        "model": work.model_name(params.model),
        "dataset": dataset,
        "design": Design.of(params.examples.values()).as_json(),
        "recipe": params.recipe.as_json(),
    } | ({"digest": read_examples(folder).digest} if folder else {})
    place = str(folder.resolve()) if folder else ""
    if not Finetune.objects.filter(name=name).exists() and Evaluator.objects.filter(name=name).exists():
        raise ConflictError(
            f"The adapter would become the evaluator {name!r}, which exists. Choose another name."
        )
    found, _ = Finetune.objects.get_or_create(name=name, defaults=settings | {"folder": place})
    if changed := work.differences({key: getattr(found, key) for key in settings}, settings):
        if found.checkpoint or found.adapter:
            clashes = ", ".join(changed).replace("digest", "examples")
            raise ConflictError(f"{name!r} was trained with other settings ({clashes}). Choose another name.")
        with work.idle(found), transaction.atomic():
            Finetune.objects.filter(pk=found.pk).update(**settings, split=None, step=0, steps=0, error="")
            Split.objects.filter(finetunes=None).delete()
    Finetune.objects.filter(pk=found.pk).update(folder=place)  # the same examples may have moved
    found.refresh_from_db()
    return found


def describe(finetune: Finetune) -> str:
    """For one that is finished."""
    text = f"Trained {finetune} on {finetune.examples:,} examples in {finetune.steps:,} steps ({finetune.machine})."
    if losses := list(finetune.losses.exclude(validation=None).values_list("validation", flat=True)):
        text += f"\nThe validation loss went from {losses[0]:.3f} to {losses[-1]:.3f}."
    return (
        f"{text}\nAsk it with `pixelproof evaluate DATASET --model {shlex.quote(str(finetune.evaluator))}`."
    )


def base_evaluator(finetune: Finetune) -> Evaluator:
    """Asked exactly as the checkpoint is. Studies share it, and so its replies."""
    manner = "short answers" if finetune.recipe["split_images"] else "short answers, whole images"
    return evaluator_with(name=f"{finetune.model[-150:]} ({manner})", settings=_settings(finetune))


def tuned_evaluator(finetune: Finetune, *, adapter: str) -> Evaluator:
    name = finetune.name
    if Evaluator.objects.filter(name=name).exists():  # taken during the training, which must not be lost
        name = f"{name} (fine-tune {finetune.pk})"
    return Evaluator.objects.create(name=name, adapter=f"{STORED}{adapter}", **_settings(finetune))


def _settings(finetune: Finetune) -> dict[str, Any]:
    return {
        "provider": Evaluator.Provider.LOCAL,
        "model": finetune.model,
        "prompt": Evaluator.Prompt.SHORT,
        "split_images": finetune.recipe["split_images"],
    }
