"""Stores predictions that were made elsewhere, scored by our own parser."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from pixelproof import answers
from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.evaluations.models import Evaluator, Response
from pixelproof.apps.evaluations.services import responses
from pixelproof.apps.evaluations.services.evaluation import choose, standing
from pixelproof.apps.evaluations.services.evaluators import evaluator_with
from pixelproof.apps.evaluations.services.items import Item
from pixelproof.apps.evaluations.services.results import Evaluation
from pixelproof.errors import InputError, first_few
from pixelproof.formats.predictions import Prediction, Predictions
from pixelproof.vlm.calls import Spending
from pixelproof.vlm.replies import Status


@dataclass(frozen=True)
class Imported:
    format: str
    added: int
    other_epochs: tuple[int, ...]
    evaluation: Evaluation

    def as_json(self) -> dict[str, Any]:
        facts = {"format": self.format, "imported": self.added, "other_epochs": list(self.other_epochs)}
        return facts | self.evaluation.as_json()

    def __str__(self) -> str:
        text = f"Imported {self.added:,} new predictions ({self.format}).\n{self.evaluation}"
        if self.other_epochs:
            text += f"\nLeft out: epoch {', '.join(map(str, self.other_epochs))}. Each needs its own name."
        return text


def import_predictions(
    *, dataset: Dataset, predictions: Predictions, name: str = "", ignore_targets: bool = False
) -> Imported:
    """All of them or none. Importing a file again adds nothing, and no stored reply is ever replaced."""
    if not (name := name or predictions.model):
        raise InputError("The file does not name its model. Give it a name (--name).")
    evaluator = evaluator_with(name=name, settings={"provider": Evaluator.Provider.IMPORTED})
    items = choose(dataset=dataset)
    by_id = {str(at) if predictions.by_position else item.key: item for at, item in enumerate(items)}
    earlier = Response.objects.filter(evaluator=evaluator.pk, instance__dataset=dataset)
    stored = dict(earlier.exclude(status=Status.FAILED).values_list("instance", "reply"))
    failed_before = set(earlier.filter(status=Status.FAILED).values_list("instance", flat=True))

    problems = list(predictions.problems)
    found: dict[int, Response] = {}
    for row in predictions.rows:
        if (item := by_id.get(row.id) or by_id.get(row.id.strip())) is None:
            what = "position" if predictions.by_position else "id"
            problems.append(f"{row.where}: {dataset.name!r} has no instance with the {what} {row.id[:80]!r}")
            continue
        # Spreadsheets rewrite options such as 007, so only a plain reordering is trusted.
        reordered = list(row.options) != item.options and sorted(row.options) == sorted(item.options)
        shown = row.options if reordered else ()
        response = _response(evaluator, item, row, shown)
        if not ignore_targets and _contradicts(row.target, item, shown):
            problems.append(
                f"{row.where}: its right answer is {row.target[:80]!r}, but that of {item.key!r} is "
                f"{item.recorded[:80]!r} (if the file does belong to this dataset, use --ignore-targets)"
            )
        elif found.setdefault(item.id, response).reply != response.reply:
            problems.append(f"{row.where}: {item.key!r} has a second, different prediction")
        elif row.reply and stored.get(item.id, response.reply) != response.reply:
            problems.append(
                f"{row.where}: {name!r} already has another reply to {item.key!r}; use a new name"
            )
    if problems:
        raise InputError("\n".join(["Nothing was imported.", *first_few(problems)]))

    new = [
        response
        for pk, response in found.items()
        if pk not in stored and not (response.error and pk in failed_before)
    ]
    with transaction.atomic():
        evaluator.save()
        responses.store(new)
    evaluation = standing(evaluator=evaluator, dataset=dataset, items=items, spending=Spending())
    return Imported(predictions.format, len(new), predictions.other_epochs, evaluation)


def _response(evaluator: Evaluator, item: Item, row: Prediction, shown: Sequence[str]) -> Response:
    instance = Instance(pk=item.id, answer=item.recorded, answer_kind=item.kind, options=item.options)
    if row.reply is None:
        return responses.failed(evaluator, instance, row.error)
    return responses.replied(evaluator, instance, row.reply, shown_options=shown)


def _contradicts(target: str, item: Item, shown: Sequence[str]) -> bool:
    """A file that names another right answer is about other instances, or about these in another order."""
    stated = answers.parse(target, item.kind, shown or item.options)
    return stated is not None and not any(
        answers.same(stated, ours, item.kind, item.options) for ours in (item.recorded, item.right)
    )
