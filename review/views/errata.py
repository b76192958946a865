"""A dataset's errata: the list, its two files, and the form that takes known faults from a table."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_safe

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console.access import adjudicator_page, render_in_admin
from pixelproof.apps.console.downloads import csv_download, download
from pixelproof.apps.console.guard import Guard
from pixelproof.apps.jobs import uploads
from pixelproof.apps.jobs.forms import ParamsForm
from pixelproof.errors import ConflictError, InputError
from pixelproof.formats.release import errata as files
from pixelproof.params import Interface, spell
from review.adjudication.errata import errata_of, errata_page
from review.adjudication.errata_import import ErrataImport, ErrataTable
from review.adjudication.errata_offers import offers_to
from review.adjudication.params import ImportErrata
from review.views.adjudication import PAGE_SIZE


@adjudicator_page
@require_http_methods(["GET", "HEAD", "POST"])
def errata(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)
    form = ParamsForm(ImportErrata, *((request.POST, request.FILES) if request.method == "POST" else ()))
    if form.is_valid():
        try:
            return _preview_or_apply(request, dataset, form)
        except InputError as error:
            form.refuse(error)
    shown = Paginator(errata_of(dataset), PAGE_SIZE).get_page(request.GET.get("page"))
    ids = dict(dataset.instances.filter(key__in=[each.id for each in shown]).values_list("key", "pk"))
    rows = [(each, ids[each.id]) for each in shown]
    return _render(
        request,
        dataset,
        400 if form.errors else 200,
        form=form,
        page=shown,
        rows=rows,
        offers=offers_to(dataset),
    )


@adjudicator_page
@require_safe
def table(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    return csv_download(files.TABLE, files.table(errata_of(get_object_or_404(Dataset, pk=pk))))


@adjudicator_page
@require_safe
def page(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)
    parts = errata_page(errata_of(dataset), title=dataset.name)
    return download(files.PAGE, "".join(parts), "text/html; charset=utf-8")


def _preview_or_apply(request: HttpRequest, dataset: Dataset, form: ParamsForm[ImportErrata]) -> HttpResponse:
    """An upload is previewed first. A preview that has gone stale is refused, and drawn anew."""
    with uploads.local_copy(form.kept["file"]) as path:
        known = ErrataTable(dataset, form.params.but(file=path))
    guard, error = Guard(request.POST, known.latest_ruling), None
    if "apply" in request.POST:
        try:
            done = known.apply(request.user.get_username(), guard.check)
        except ConflictError as refusal:
            error = refusal
        else:
            uploads.discard(form.kept["file"])
            messages.success(request, " ".join([done.summary, *_warnings(done)]))
            return redirect(request.path)
    preview = known.preview()
    shown = {"form": form, "guard": guard, "error": error, "preview": preview, "warnings": _warnings(preview)}
    return _render(request, dataset, 409 if error else 200, **shown)


def _warnings(done: ErrataImport) -> list[str]:
    return [spell(each, Interface.FORM, ImportErrata) for each in done.warnings]


def _render(request: HttpRequest, dataset: Dataset, status: int, **context: object) -> HttpResponse:
    reply = render_in_admin(
        request, "review/adjudication/errata.html", title=f"Errata of {dataset}", dataset=dataset, **context
    )
    reply.status_code = status
    return reply
