import posixpath
from dataclasses import asdict

from django.db.models import Sum

from pixelproof.apps.catalog.models import Dataset, WorldVersion
from pixelproof.apps.evaluations.models import DatasetReport, Evaluator, Response, Scoring
from pixelproof.apps.evaluations.services import evaluation, responses
from pixelproof.apps.evaluations.services.importing import import_predictions
from pixelproof.apps.evaluations.services.judging import judge_unread
from pixelproof.apps.evaluations.services.worlds import evaluate_worlds, fixed_dataset
from pixelproof.apps.jobs.registry import Outcome, Progress, handler
from pixelproof.formats.predictions import read_predictions
from pixelproof.infrastructure.storage import store


@handler("evaluate")
def evaluate(
    *,
    progress: Progress,
    evaluator_ids: list[int],
    dataset_id: int | None,
    five: bool,
    version_ids: list[int],
    cost_cap: float | None,
    queued_at: str,
    scoring: str = Scoring.READ,
) -> Outcome:
    found = Evaluator.objects.in_bulk(evaluator_ids)
    evaluators = [found[pk] for pk in evaluator_ids if pk in found]
    dataset = Dataset.objects.get(pk=dataset_id) if dataset_id else fixed_dataset()
    if cost_cap is not None:  # a job that is run again after a crash must not get its whole cap again
        since = Response.objects.filter(
            evaluator__in=evaluators, instance__dataset=dataset, created_at__gte=queued_at
        )
        cost_cap = max(0, cost_cap - (since.aggregate(spent=Sum("cost"))["spent"] or 0))
    notes: list[str] = []
    if dataset_id:
        items = evaluation.choose(dataset=dataset, five=five)
        results = evaluation.evaluate_each(
            evaluators=evaluators,
            dataset=dataset,
            items=items,
            cost_cap=cost_cap,
            progress=progress,
            scoring=scoring,
        )
    else:
        versions = WorldVersion.objects.filter(pk__in=version_ids).select_related("world__campaign")
        worlds = evaluate_worlds(
            versions=list(versions.defer("files")),
            evaluators=evaluators,
            cost_cap=cost_cap,
            progress=progress,
            scoring=scoring,
        )
        results, notes = worlds.evaluations, [str(worlds)]
    return Outcome(
        "\n\n".join([*map(str, results), *notes]),
        DatasetReport.url_of(dataset.pk),
        {"evaluations": [result.as_json() for result in results]},
        passed=all(result.got_through for result in results),
    )


@handler("import predictions")
def import_file(
    *,
    progress: Progress,
    dataset_id: int,
    stored: str,
    name: str,
    id_column: str,
    answer_column: str,
    epoch: int,
    ignore_targets: bool,
    verdict_column: str = "",
    scoring: str = Scoring.READ,
    ignore_unknown: bool = False,
    lettered: bool = False,
    split: str = "",
) -> Outcome:
    with store.local_copy(stored) as path:
        predictions = read_predictions(
            path, id_column=id_column, answer_column=answer_column, epoch=epoch, verdict_column=verdict_column
        )
        progress(0, len(predictions.rows))
        dataset = Dataset.objects.get(pk=dataset_id)
        done = import_predictions(
            dataset=dataset,
            predictions=predictions,
            name=name,
            ignore_targets=ignore_targets,
            scoring=scoring,
            ignore_unknown=ignore_unknown,
            lettered=lettered,
            split=split,
        )
    # Only now, as a job that is cut short runs again. A file that was refused expires.
    store.delete_folder(posixpath.dirname(stored))
    progress(len(predictions.rows), len(predictions.rows))
    return Outcome(str(done), DatasetReport.url_of(dataset_id), done.as_json())


@handler("score again")
def score_again(
    *,
    progress: Progress,
    dataset_id: int | None,
    evaluator_ids: list[int],
    scoring: str = Scoring.READ,
    ignore_verdicts: bool = False,
    judge_id: int | None = None,
    cost_cap: float | None = None,
    queued_at: str = "",
) -> Outcome:
    counts = responses.score_again(
        dataset_id=dataset_id,
        evaluator_ids=evaluator_ids,
        progress=progress,
        scoring=scoring,
        ignore_verdicts=ignore_verdicts,
    )
    link = DatasetReport.url_of(dataset_id) if dataset_id else ""
    if not judge_id:
        return Outcome(str(counts), link, asdict(counts))
    judge = Evaluator.objects.get(pk=judge_id)
    if cost_cap is not None:  # as above
        since = judge.judgements.filter(created_at__gte=queued_at)
        cost_cap = max(0, cost_cap - since.aggregate(spent=Sum("cost", default=0.0))["spent"])
    judged = judge_unread(
        judge=judge, dataset_id=dataset_id, evaluator_ids=evaluator_ids, cost_cap=cost_cap, progress=progress
    )
    return Outcome(f"{counts}\n{judged}", link, asdict(counts) | judged.as_json(), passed=judged.got_through)
