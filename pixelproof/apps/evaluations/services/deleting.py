"""Deletes one model's responses to a dataset."""

from contextlib import suppress
from dataclasses import dataclass

from django.db import transaction
from django.db.models import ProtectedError

from pixelproof.apps.catalog.services.datasets import get_dataset, paid_for
from pixelproof.apps.evaluations.models import Evaluator, Response
from pixelproof.apps.evaluations.params import DeletePredictions
from pixelproof.apps.evaluations.services.evaluators import get_evaluator
from pixelproof.apps.jobs.usage import unused
from pixelproof.errors import ConflictError, InputError
from pixelproof.markup import counted


@dataclass(frozen=True)
class Deleted:
    dataset: str
    model: str
    deleted: int

    def __str__(self) -> str:
        return f"Deleted {counted(self.deleted, 'response')} of {self.model!r} to {self.dataset!r}."


def delete_predictions(params: DeletePredictions) -> Deleted:
    """All of them or none. An evaluator that only held imported predictions goes with its last one."""
    dataset, evaluator = get_dataset(name=params.dataset), get_evaluator(name=params.model)
    rows = Response.objects.filter(evaluator=evaluator, instance__dataset=dataset)
    with unused(dataset.name), transaction.atomic():
        if not (count := rows.count()):
            raise InputError(f"{evaluator.name!r} has no responses to {dataset.name!r}.")
        if not params.with_paid_replies and (paid := paid_for(rows).count()):
            raise ConflictError(
                f"{counted(paid, 'reply', 'replies')} of {evaluator.name!r} may have cost money. "
                "To delete them, say so (--with-paid-replies)."
            )
        rows.only("pk").delete()
        if evaluator.provider == Evaluator.Provider.IMPORTED:
            with suppress(ProtectedError):  # it has responses to other datasets
                evaluator.delete()
    return Deleted(dataset.name, evaluator.name, count)
