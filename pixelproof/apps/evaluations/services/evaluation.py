"""Runs evaluators over a dataset."""

import math
from collections.abc import Sequence

from django.db.models import Avg, QuerySet

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.console.locks import named_lock
from pixelproof.apps.evaluations.models import Evaluator, Response
from pixelproof.apps.evaluations.services import asking
from pixelproof.apps.evaluations.services.evaluators import has_replies
from pixelproof.apps.evaluations.services.items import Item, five_per_world, items_of
from pixelproof.apps.evaluations.services.results import DryRun, Evaluation
from pixelproof.apps.evaluations.services.tally import Tally
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.errors import InputError
from pixelproof.vlm.calls import Spending


def choose(
    *, dataset: Dataset, five: bool = False, instances: QuerySet[Instance] | None = None
) -> list[Item]:
    """The instances to evaluate: all of the dataset or of `instances`, or five of each world or task."""
    items = items_of(dataset, instances)
    if not items:
        raise InputError(f"The dataset {dataset.name!r} has no instances to evaluate.")
    return [item for group in five_per_world(items).values() for item in group] if five else items


def dry_run(*, evaluator: Evaluator, dataset: Dataset, items: Sequence[Item]) -> DryRun:
    calls = len(asking.plan(evaluator=evaluator, dataset=dataset, ids=[item.id for item in items]).to_call)
    return DryRun(evaluator.name, len(items), calls, mean_cost(evaluator))


def mean_cost(evaluator: Evaluator) -> float | None:
    paid = Response.objects.filter(evaluator=evaluator.pk, cost__gt=0)
    mean: float | None = paid.aggregate(mean=Avg("cost"))["mean"]
    return mean


def evaluate_each(
    *,
    evaluators: Sequence[Evaluator],
    dataset: Dataset,
    items: Sequence[Item],
    cost_cap: float | None = None,
    progress: Progress = no_progress,
) -> list[Evaluation]:
    """One after another, under one cap."""
    check_cap(cost_cap)
    results: list[Evaluation] = []

    def overall(done: int, total: int) -> None:
        progress((len(results) + 1) * len(items) - (total - done), len(evaluators) * len(items))

    for evaluator in evaluators:
        left = None if cost_cap is None else max(0, cost_cap - sum(each.spending.cost for each in results))
        results.append(
            evaluate(evaluator=evaluator, dataset=dataset, items=items, cost_cap=left, progress=overall)
        )
    return results


def evaluate(
    *,
    evaluator: Evaluator,
    dataset: Dataset,
    items: Sequence[Item],
    cost_cap: float | None = None,
    progress: Progress = no_progress,
) -> Evaluation:
    """Asks for every reply that is not stored yet. An unsaved evaluator is kept only if it gets one."""
    check_cap(cost_cap)
    with named_lock(f"{dataset.pk} {evaluator.name}", waiting=lambda: progress(0, len(items))):
        evaluator.pk = evaluator.pk or _stored_key(evaluator.name)  # another run may have just made it
        plan = asking.plan(evaluator=evaluator, dataset=dataset, ids=[item.id for item in items])
        if plan.to_call and evaluator.provider == Evaluator.Provider.IMPORTED:
            raise InputError(f"{evaluator.name!r} holds imported predictions, and cannot be asked for more.")
        if new := evaluator.pk is None:
            evaluator.save()
        try:
            spending = asking.carry_out(plan=plan, evaluator=evaluator, cost_cap=cost_cap, progress=progress)
        except InputError:
            if new and not has_replies(evaluator):  # a mistyped name must leave nothing behind
                evaluator.responses.all().delete()
                evaluator.delete()
            raise
    progress(len(items) - len(plan.to_call) + spending.calls, len(items))
    return standing(evaluator=evaluator, dataset=dataset, items=items, spending=spending)


def standing(
    *, evaluator: Evaluator, dataset: Dataset, items: Sequence[Item], spending: Spending
) -> Evaluation:
    by_id, tally, last_error = {item.id: item for item in items}, Tally(), ""
    rows = evaluator.responses.filter(instance__dataset=dataset).order_by("created_at")
    for pk, status, answer, correct, error in rows.values_list(
        "instance", "status", "answer", "correct", "error"
    ).iterator(chunk_size=5000):
        if item := by_id.get(pk):
            tally.add(status, correct=item.is_right(answer, as_recorded=correct))
            last_error = error or last_error
    return Evaluation(evaluator.name, len(items), tally, spending, last_error)


def check_cap(cost_cap: float | None) -> None:
    if cost_cap is not None and not (math.isfinite(cost_cap) and cost_cap >= 0):
        raise InputError(f"The cost cap must be zero or more US dollars, not {cost_cap}.")


def _stored_key(name: str) -> int | None:
    return Evaluator.objects.filter(name=name).values_list("pk", flat=True).first()
