"""The forms that queue work, and the leaderboard before and after rulings."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.apps.console.downloads import csv_download
from pixelproof.apps.evaluations.models import DatasetReport
from pixelproof.apps.evaluations.params import DeletePredictions, Evaluate, ImportPredictions, ScoreAgain
from pixelproof.apps.evaluations.services import work
from pixelproof.apps.evaluations.services.comparison import compare_labels
from pixelproof.apps.evaluations.services.report_files import comparison_table
from pixelproof.apps.evaluations.services.work import delete_predictions
from pixelproof.apps.jobs.forms import job_page


@organiser_page
def evaluate(request: HttpRequest) -> HttpResponse:
    def count(params: Evaluate) -> object:
        return work.count_calls(params, work.evaluators_of(params))

    return job_page(request, Evaluate, "evaluations/evaluate.html", preview=count, title="Evaluate models")


@organiser_page
def import_predictions(request: HttpRequest) -> HttpResponse:
    lead = "The raw replies are stored, so they can be scored again later."
    return job_page(request, ImportPredictions, title="Import predictions", lead=lead, button="Import")


@organiser_page
def delete(request: HttpRequest) -> HttpResponse:
    def start(params: DeletePredictions) -> Dataset:
        messages.success(request, str(delete_predictions(params)))
        return DatasetReport.objects.get(name=params.dataset)

    lead = "The model's responses to this dataset are deleted for good. Those to other datasets stay."
    return job_page(
        request, DeletePredictions, start=start, title="Delete predictions", lead=lead, button="Delete"
    )


@organiser_page
def rescore(request: HttpRequest) -> HttpResponse:
    lead = "The stored replies are read again by today's rules. No model is called unless you choose a judge."
    return job_page(request, ScoreAgain, title="Score replies again", lead=lead, button="Score again")


@organiser_page
def compare(request: HttpRequest, dataset_id: int) -> HttpResponseBase:
    dataset = get_object_or_404(Dataset, pk=dataset_id)
    comparison = compare_labels(dataset=dataset, actor=request.user.get_username())
    if "csv" in request.GET:
        return csv_download("comparison.csv", comparison_table(comparison))
    return render_in_admin(
        request,
        "evaluations/compare.html",
        title=f"Models on {dataset}, before and after rulings",
        dataset=dataset,
        comparison=comparison,
    )
