"""The forms that queue a split, a fine-tune or a transfer study."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.apps.finetunes.forms import FinetuneForm, SplitForm, TransferForm
from pixelproof.apps.finetunes.services import queueing
from pixelproof.errors import InputError


@organiser_page
def split(request: HttpRequest) -> HttpResponse:
    lead = (
        "You get a zip of train.jsonl, validation.jsonl and test.jsonl, with no world or image on both sides."
    )
    return _page(request, SplitForm, queueing.queue_split, title="Split a dataset", lead=lead)


@organiser_page
def finetune(request: HttpRequest) -> HttpResponse:
    lead = (
        "Trains a LoRA adapter on the whole dataset. To measure what it gains, run a transfer study instead."
    )
    return _page(request, FinetuneForm, queueing.queue_finetune, title="Train an adapter", lead=lead)


@organiser_page
def transfer(request: HttpRequest) -> HttpResponse:
    lead = (
        "Splits the dataset, evaluates the base model, then trains and evaluates a checkpoint for each split."
    )
    return _page(request, TransferForm, queueing.queue_transfer, title="Run a transfer study", lead=lead)


def _page(
    request: HttpRequest, kind: type[SplitForm], submit: Callable[..., Any], **words: str
) -> HttpResponse:
    form = kind(request.POST or None, initial={"dataset": request.GET.get("dataset")})
    if form.is_valid():
        try:
            return redirect(submit(**form.given))
        except InputError as error:
            form.add_error(None, str(error))
    return render_in_admin(request, "finetunes/form.html", form=form, **words)
