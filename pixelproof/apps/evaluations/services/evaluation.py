"""Runs evaluators over a dataset."""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models import Avg, Count, QuerySet, Sum
from django.utils import timezone

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.evaluations.models import Evaluator, Response, Scoring
from pixelproof.apps.evaluations.services import asking
from pixelproof.apps.evaluations.services.evaluators import has_replies, warnings_about
from pixelproof.apps.evaluations.services.leaderboard import headline_score
from pixelproof.apps.evaluations.services.results import DryRun, Evaluation, Tally
from pixelproof.apps.evaluations.services.scored_instances import (
    ScoredInstance,
    five_per_world,
    scored_instances,
)
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.errors import InputError
from pixelproof.infrastructure.locks import named_lock
from pixelproof.markup import counted
from pixelproof.vlm.calls import Spending
from pixelproof.vlm.replies import Status


def choose(
    *, dataset: Dataset, five: bool = False, instances: QuerySet[Instance] | None = None
) -> list[ScoredInstance]:
    """All of the dataset or of `instances`, or five of each world or task, but none that is left out of scores."""
    items = scored_instances(dataset, instances)
    if five:
        items = [item for group in five_per_world(items).values() for item in group]
    if not (chosen := [item for item in items if not item.label.left_out]):
        why = f" All are left out, the first because: {items[0].label.left_out}." if items else ""
        raise InputError(f"The dataset {dataset.name!r} has no instances to evaluate.{why}")
    return chosen


def dry_run(*, evaluator: Evaluator, dataset: Dataset, items: Sequence[ScoredInstance]) -> DryRun:
    calls = len(asking.plan(evaluator=evaluator, dataset=dataset, ids=[item.id for item in items]).to_call)
    return DryRun(evaluator.name, len(items), calls, mean_cost(evaluator), warnings_about(evaluator))


def mean_cost(evaluator: Evaluator) -> float | None:
    paid = Response.objects.filter(evaluator=evaluator.pk, cost__gt=0)
    mean: float | None = paid.aggregate(mean=Avg("cost"))["mean"]
    return mean


def evaluate_each(
    *,
    evaluators: Sequence[Evaluator],
    dataset: Dataset,
    items: Sequence[ScoredInstance],
    cost_cap: float | None = None,
    progress: Progress = no_progress,
    scoring: str = Scoring.READ,
) -> list[Evaluation]:
    """One after another, under one cap. Among several, one that cannot go on has an `error`, and the rest run."""
    results: list[Evaluation] = []

    def overall(done: int, total: int) -> None:
        progress((len(results) + 1) * len(items) - (total - done), len(evaluators) * len(items))

    for evaluator in evaluators:
        left = None if cost_cap is None else max(0, cost_cap - sum(each.spending.cost for each in results))
        started = timezone.now()
        try:
            result = evaluate(
                evaluator=evaluator,
                dataset=dataset,
                items=items,
                cost_cap=left,
                progress=overall,
                scoring=scoring,
            )
        except InputError as error:
            if len(evaluators) == 1:
                raise
            since = Response.objects.filter(
                evaluator=evaluator.pk, instance__dataset=dataset, created_at__gte=started
            )
            spent = since.aggregate(calls=Count("request", distinct=True), cost=Sum("cost", default=0.0))
            result = standing(evaluator=evaluator, dataset=dataset, items=items, spending=Spending(**spent))
            result = replace(result, error=str(error))
        results.append(result)
    return results


def evaluate(
    *,
    evaluator: Evaluator,
    dataset: Dataset,
    items: Sequence[ScoredInstance],
    cost_cap: float | None = None,
    progress: Progress = no_progress,
    scoring: str = Scoring.READ,
) -> Evaluation:
    """Asks for every reply that is not stored yet. An unsaved evaluator is kept only if it gets one."""
    with named_lock(f"{dataset.pk} {evaluator.name}", waiting=lambda: progress(0, len(items))):
        evaluator.pk = evaluator.pk or _stored_key(evaluator.name)  # another run may have just made it
        plan = asking.plan(evaluator=evaluator, dataset=dataset, ids=[item.id for item in items])
        if plan.to_call and evaluator.provider == Evaluator.Provider.IMPORTED:
            raise InputError(f"{evaluator.name!r} holds imported predictions, and cannot be asked for more.")
        if new := evaluator.pk is None:
            evaluator.save()
        try:
            spending = asking.carry_out(
                plan=plan, evaluator=evaluator, cost_cap=cost_cap, progress=progress, scoring=scoring
            )
        except InputError:
            if new and not has_replies(evaluator):  # a mistyped name must leave nothing behind
                evaluator.responses.all().delete()
                evaluator.delete()
            raise
    progress(len(items) - len(plan.to_call) + spending.calls, len(items))
    return standing(evaluator=evaluator, dataset=dataset, items=items, spending=spending)


def standing(
    *, evaluator: Evaluator, dataset: Dataset, items: Sequence[ScoredInstance], spending: Spending
) -> Evaluation:
    """Where the evaluator stands on these instances, by their final labels."""
    by_id, tally = {item.id: item for item in items}, Tally()
    last_error, shrunk, temperatures = "", 0, set()
    credits: dict[int, float] = {}
    rows = Response.objects.filter(evaluator=evaluator.pk, instance__dataset=dataset).order_by(
        "created_at", "pk"
    )
    fields = ("instance", "status", "answer", "correct", "error", "shrunk", "temperature")
    for row in rows.values_list(*fields, named=True).iterator(chunk_size=5000):
        if item := by_id.get(row.instance):
            tally.add(row.status, correct=item.label.accepts(row.answer, as_recorded=row.correct))
            last_error, shrunk = row.error or last_error, shrunk + row.shrunk
            if row.status != Status.FAILED:
                credits[item.id] = item.label.score(row.answer, as_recorded=row.correct)
                temperatures.add(row.temperature)
    warnings = list(warnings_about(evaluator))
    if tally.incomplete:
        imported = evaluator.provider == Evaluator.Provider.IMPORTED
        how = (
            "in the tool that made them" if imported else "(--max-tokens) and run again: only these are asked"
        )
        warnings.append(
            f"The token limit cut off {counted(tally.incomplete, 'reply', 'replies')}, which count as wrong. "
            f"Raise the limit {how}."
        )
    if None in temperatures and evaluator.provider == Evaluator.Provider.ENDPOINT:
        why = (
            "The model takes no temperature"
            if evaluator.temperature == 0
            else "This evaluator sends no temperature"
        )
        warnings.append(f"{why}, so another run could reply otherwise.")
    if shrunk:
        warnings.append(
            f"For {counted(shrunk, 'instance')} the provider took only a smaller copy of the images."
        )
    return Evaluation(
        evaluator.name,
        len(items),
        tally,
        spending,
        last_error,
        warnings=tuple(warnings),
        metric=dataset.metric,
        headline=dataset.headline,
        score=headline_score(dataset, credits),
        temperature=temperatures.pop() if len(temperatures) == 1 else None,
    )


def _stored_key(name: str) -> int | None:
    return Evaluator.objects.filter(name=name).values_list("pk", flat=True).first()
