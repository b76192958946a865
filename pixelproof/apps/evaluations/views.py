"""The forms that queue an evaluation or an import."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.apps.evaluations.forms import EvaluateForm, ImportForm
from pixelproof.apps.evaluations.services.queueing import EvaluationOrder, queue_evaluation, queue_import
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
