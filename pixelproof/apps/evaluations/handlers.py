"""The jobs that ask models, import their answers and score them again."""

from pixelproof.apps.catalog.services.datasets import get_dataset
from pixelproof.apps.evaluations.models import DatasetReport, Response
from pixelproof.apps.evaluations.params import Evaluate, ImportPredictions, ScoreAgain
from pixelproof.apps.evaluations.services import work
from pixelproof.apps.evaluations.services.importing import import_predictions
from pixelproof.apps.evaluations.services.worlds import fixed_dataset
from pixelproof.apps.jobs.registry import Outcome, Run, handles


@handles(Evaluate)
def evaluate(params: Evaluate, run: Run) -> Outcome:
    evaluators = work.evaluators_of(params)
    dataset = get_dataset(name=params.dataset) if params.dataset else fixed_dataset()
    paid = Response.objects.filter(evaluator__in=evaluators, instance__dataset=dataset)
    done = work.evaluate(
        params.but(cost_cap=run.left_of(params.cost_cap, paid)), evaluators, progress=run.progress
    )
    return Outcome(
        "\n\n".join(map(str, done.evaluations if params.dataset else [*done.evaluations, done])),
        DatasetReport.url_of(dataset.pk),
        {"evaluations": [each.as_json() for each in done.evaluations]},
        passed=all(each.got_through for each in done.evaluations),
        stopped=bool(done.stop_reason),
    )


@handles(ImportPredictions)
def import_file(params: ImportPredictions, run: Run) -> Outcome:
    done = import_predictions(params, progress=run.progress)
    return Outcome(str(done), _report_url(params.dataset), done.as_json())


@handles(ScoreAgain, check=work.judge_of)
def score_again(params: ScoreAgain, run: Run) -> Outcome:
    if judge := work.judge_of(params):
        params = params.but(cost_cap=run.left_of(params.cost_cap, judge.judgements.all()))
    done = work.score_again(params, progress=run.progress)
    stopped = bool(done.judged and done.judged.spending.stop_reason)
    return Outcome(str(done), _report_url(params.dataset), done.as_json(), done.got_through, stopped)


def _report_url(dataset: str) -> str:
    return dataset and DatasetReport.url_of(get_dataset(name=dataset).pk)
