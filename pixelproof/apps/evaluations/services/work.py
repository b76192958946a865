"""Carries out the work that `params` declares, for the commands and the jobs alike."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from django.db import transaction
from django.db.models import ProtectedError, Q

from pixelproof.apps.catalog.models import World, WorldVersion
from pixelproof.apps.catalog.services.datasets import get_dataset
from pixelproof.apps.catalog.services.dependants import paid_for
from pixelproof.apps.catalog.services.worlds import get_campaign
from pixelproof.apps.evaluations.models import Evaluator, Response, ResponsesChanged
from pixelproof.apps.evaluations.params import DeletePredictions, Evaluate, ScoreAgain
from pixelproof.apps.evaluations.services import evaluation, responses
from pixelproof.apps.evaluations.services.evaluators import get_evaluator
from pixelproof.apps.evaluations.services.judging import Judged, judge_unread
from pixelproof.apps.evaluations.services.results import DryRun
from pixelproof.apps.evaluations.services.worlds import WorldsEvaluation, dry_run_worlds, evaluate_worlds
from pixelproof.apps.jobs.registry import Progress
from pixelproof.apps.jobs.usage import unused
from pixelproof.errors import ConflictError, InputError
from pixelproof.markup import counted
from pixelproof.params import ParameterError


def evaluators_of(params: Evaluate | ScoreAgain) -> list[Evaluator]:
    return [get_evaluator(name=name) for name in dict.fromkeys(params.evaluators)]


def versions_of(params: Evaluate) -> list[WorldVersion]:
    in_campaign = Q(campaign=get_campaign(name=params.campaign)) if params.campaign else Q()
    worlds = World.objects.filter(Q(slug__in=params.worlds) | in_campaign)
    versions = WorldVersion.objects.filter(pk__in=worlds.values("current"))
    return list(versions.select_related("world__campaign").defer("files").order_by("world__slug"))


def count_calls(params: Evaluate, evaluators: Sequence[Evaluator]) -> list[DryRun]:
    if not params.dataset:
        versions = versions_of(params)
        return [dry_run_worlds(versions=versions, evaluator=each) for each in evaluators]
    dataset = get_dataset(name=params.dataset)
    items = evaluation.choose(dataset=dataset, five=params.five)
    return [evaluation.dry_run(evaluator=each, dataset=dataset, items=items) for each in evaluators]


def evaluate(
    params: Evaluate, evaluators: Sequence[Evaluator], *, progress: Progress, trust: bool = False
) -> WorldsEvaluation:
    """`evaluators` are those that `params` names. A command's has the settings that were typed, and may be new."""
    how: dict[str, Any] = {"cost_cap": params.cost_cap, "scoring": params.scoring, "progress": progress}
    if not params.dataset:
        return evaluate_worlds(versions=versions_of(params), evaluators=evaluators, trust=trust, **how)
    dataset = get_dataset(name=params.dataset)
    items = evaluation.choose(dataset=dataset, five=params.five)
    results = evaluation.evaluate_each(evaluators=evaluators, dataset=dataset, items=items, **how)
    return WorldsEvaluation(results, hardness={}, problems=[])


@dataclass(frozen=True)
class ScoredAgain:
    counts: responses.Rescored
    judged: Judged | None
    dry_run: bool

    @property
    def got_through(self) -> bool:
        return not self.judged or self.judged.got_through

    def as_json(self) -> dict[str, Any]:
        return asdict(self.counts) | (self.judged.as_json() if self.judged else {})

    def __str__(self) -> str:
        if self.dry_run:
            return f"Of {self.counts.responses:,} stored replies, {self.counts.changed:,} would change."
        return f"{self.counts}\n{self.judged}" if self.judged else str(self.counts)


def judge_of(params: ScoreAgain) -> Evaluator | None:
    judge = get_evaluator(name=params.judge) if params.judge else None
    if judge and judge.provider == Evaluator.Provider.IMPORTED:
        raise ParameterError(
            "judge", f"{judge.name!r} holds imported predictions, so it cannot be asked to judge."
        )
    return judge


def score_again(params: ScoreAgain, *, progress: Progress) -> ScoredAgain:
    chosen: dict[str, Any] = {
        "dataset_id": get_dataset(name=params.dataset).pk if params.dataset else None,
        "evaluator_ids": [each.pk for each in evaluators_of(params)],
        "progress": progress,
    }
    judge = judge_of(params)
    counts = responses.score_again(
        **chosen, scoring=params.scoring, ignore_verdicts=params.ignore_verdicts, dry_run=params.dry_run
    )
    judged = judge_unread(judge=judge, cost_cap=params.cost_cap, **chosen) if judge else None
    return ScoredAgain(counts, judged, params.dry_run)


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
        ResponsesChanged.note([dataset.pk])
        if evaluator.provider == Evaluator.Provider.IMPORTED:
            with suppress(ProtectedError):  # it has responses to other datasets
                evaluator.delete()
    return Deleted(dataset.name, evaluator.name, count)
