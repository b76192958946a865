"""The forms that queue work, and the leaderboard before and after verification."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.apps.console.downloads import csv_download
from pixelproof.apps.evaluations.forms import EvaluateForm, ImportForm, RescoreForm
from pixelproof.apps.evaluations.services.comparison import CAUTION, compare_labels
from pixelproof.apps.evaluations.services.queueing import (
    EvaluationOrder,
    queue_evaluation,
    queue_import,
    queue_scoring,
)
from pixelproof.apps.evaluations.services.report_files import comparison_table
from pixelproof.errors import InputError


@organiser_page
def evaluate(request: HttpRequest) -> HttpResponse:
    initial = request.GET.dict() | {"evaluators": request.GET.getlist("evaluators")}
    form, counts = EvaluateForm(request.POST or None, initial=initial, label_suffix=""), []
    if form.is_valid():
        try:
            order = EvaluationOrder(**form.cleaned_data)
            if "dry_run" not in request.POST:
                return redirect(queue_evaluation(order=order))
            counts = order.dry_run()
        except InputError as error:
            form.add_error(None, str(error))
    return render_in_admin(
        request, "evaluations/evaluate.html", title="Evaluate models", form=form, counts=counts
    )


@organiser_page
def import_predictions(request: HttpRequest) -> HttpResponse:
    form = ImportForm(
        request.POST or None, request.FILES or None, initial=request.GET.dict(), label_suffix=""
    )
    if form.is_valid():
        return redirect(queue_import(**form.cleaned_data))
    return render_in_admin(request, "evaluations/import.html", title="Import predictions", form=form)


@organiser_page
def rescore(request: HttpRequest) -> HttpResponse:
    form = RescoreForm(request.POST or None, initial=request.GET.dict(), label_suffix="")
    if form.is_valid():
        try:
            return redirect(queue_scoring(**form.cleaned_data))
        except InputError as error:
            form.add_error(None, str(error))
    return render_in_admin(request, "evaluations/rescore.html", title="Score replies again", form=form)


@organiser_page
def compare(request: HttpRequest, dataset_id: int) -> HttpResponseBase:
    dataset = get_object_or_404(Dataset, pk=dataset_id)
    comparison = compare_labels(dataset=dataset)
    if "csv" in request.GET:
        return csv_download("comparison.csv", comparison_table(comparison))
    return render_in_admin(
        request,
        "evaluations/compare.html",
        title=f"Models on {dataset}, before and after verification",
        dataset=dataset,
        comparison=comparison,
        caution=CAUTION,
    )
