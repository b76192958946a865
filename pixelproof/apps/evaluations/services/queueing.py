"""Queues evaluation work for the admin and the API."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from django.core.files import File
from django.utils import timezone
from django.utils.text import slugify

from pixelproof.apps.catalog.models import Campaign, Dataset, World, WorldVersion
from pixelproof.apps.evaluations.models import Evaluator, Scoring
from pixelproof.apps.evaluations.services import evaluation
from pixelproof.apps.evaluations.services.judging import check_judge
from pixelproof.apps.evaluations.services.results import DryRun
from pixelproof.apps.evaluations.services.worlds import dry_run_worlds
from pixelproof.apps.jobs import queue, uploads
from pixelproof.apps.jobs.models import Job
from pixelproof.errors import InputError
from pixelproof.infrastructure.storage import store


@dataclass(frozen=True)
class EvaluationOrder:
    """Evaluators, and either a dataset or worlds."""

    evaluators: Sequence[Evaluator]
    dataset: Dataset | None = None
    five: bool = False
    campaign: Campaign | None = None
    worlds: Sequence[World] = field(default_factory=list)
    cost_cap: float | None = None
    scoring: str = Scoring.READ

    def __post_init__(self) -> None:
        if bool(self.dataset) == bool(self.campaign or self.worlds):
            raise InputError("Choose either a dataset, or worlds to evaluate on their five fixed instances.")
        evaluation.check_cap(self.cost_cap)

    def versions(self) -> list[WorldVersion]:
        worlds = [*self.worlds, *(self.campaign.worlds.all() if self.campaign else ())]
        versions = WorldVersion.objects.filter(pk__in=[world.current_id for world in worlds])
        return list(versions.select_related("world__campaign").defer("files").order_by("world__slug"))

    def dry_run(self) -> list[DryRun]:
        if self.dataset is None:
            versions = self.versions()
            return [dry_run_worlds(versions=versions, evaluator=each) for each in self.evaluators]
        items = evaluation.choose(dataset=self.dataset, five=self.five)
        return [
            evaluation.dry_run(evaluator=each, dataset=self.dataset, items=items) for each in self.evaluators
        ]


def queue_evaluation(*, order: EvaluationOrder) -> Job:
    versions = order.versions()
    subject = order.dataset or order.campaign or ", ".join(world.slug for world in order.worlds[:5])
    params = {
        "evaluator_ids": list(dict.fromkeys(evaluator.pk for evaluator in order.evaluators)),
        "dataset_id": order.dataset and order.dataset.pk,
        "five": order.five,
        "version_ids": [version.pk for version in versions],
        "cost_cap": order.cost_cap,
        "scoring": order.scoring,
        "queued_at": timezone.now().isoformat(),
    }
    names = ", ".join(evaluator.name for evaluator in order.evaluators)
    return queue.enqueue(kind="evaluate", label=f"Evaluate {names} on {subject}", params=params)


def queue_import(*, dataset: Dataset, file: "File[bytes]", **options: Any) -> Job:
    """`options` are those of `read_predictions` and `import_predictions`."""
    given = PurePath(file.name or "")
    name = f"{slugify(given.stem)[:80] or 'predictions'}.{slugify(given.suffix)[:10] or 'txt'}"
    stored = store.save(f"{uploads.folder_of(uploads.new_token())}/{name}", file)
    params = {"dataset_id": dataset.pk, "stored": stored, **options}
    return queue.enqueue(kind="import predictions", label=f"Import {name} for {dataset}", params=params)


def queue_scoring(
    *,
    dataset: Dataset | None = None,
    evaluators: Sequence[Evaluator] = (),
    scoring: str = Scoring.READ,
    ignore_verdicts: bool = False,
    judge: Evaluator | None = None,
    cost_cap: float | None = None,
) -> Job:
    if judge:
        check_judge(judge, scoring, cost_cap)
    params = {
        "dataset_id": dataset and dataset.pk,
        "evaluator_ids": [each.pk for each in evaluators],
        "scoring": scoring,
        "ignore_verdicts": ignore_verdicts,
        "judge_id": judge and judge.pk,
        "cost_cap": cost_cap,
        "queued_at": timezone.now().isoformat(),
    }
    return queue.enqueue(kind="score again", label="Score stored replies again", params=params)
