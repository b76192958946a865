"""The forms that queue a restyling."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.restyling import queueing, restyling
from pixelproof.apps.restyling.drafts import Scope
from pixelproof.apps.restyling.forms import RestyleForm, UploadForm
from pixelproof.apps.restyling.outcome import Restyled
from pixelproof.errors import InputError


@organiser_page
def restyle(request: HttpRequest, pk: int) -> HttpResponse:
    def submit(dataset: Dataset, given: dict[str, Any]) -> Job | Restyled:
        order = queueing.order_of(dataset=dataset.name, **given)
        return (
            queueing.queue_restyle(order=order) if "start" in request.POST else restyling.dry_run(order=order)
        )

    return _page(request, pk, RestyleForm, submit, "restyling/restyle.html", "Restyle")


@organiser_page
def upload(request: HttpRequest, pk: int) -> HttpResponse:
    def submit(dataset: Dataset, given: dict[str, Any]) -> Job:
        return queueing.queue_upload(scope=Scope(dataset.name, given["into"]), file=given["file"])

    return _page(request, pk, UploadForm, submit, "restyling/upload.html", "Add restyled images of")


def _page(
    request: HttpRequest,
    pk: int,
    kind: type[forms.Form],
    submit: Callable[[Dataset, dict[str, Any]], Job | Restyled],
    template: str,
    verb: str,
) -> HttpResponse:
    dataset, result = get_object_or_404(Dataset, pk=pk), None
    form = kind(request.POST or None, request.FILES or None, label_suffix="")
    if form.is_valid():
        try:
            result = submit(dataset, form.cleaned_data)
        except InputError as error:
            form.add_error(None, str(error))
    if isinstance(result, Job):
        return redirect(result)
    return render_in_admin(
        request, template, title=f"{verb} {dataset}", form=form, dataset=dataset, count=result
    )
