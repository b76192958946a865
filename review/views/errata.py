"""A dataset's errata: the list, its two files, and the form that takes known faults from a table."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_safe

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console.access import adjudicator_page, render_in_admin
from pixelproof.apps.console.downloads import csv_download, download
from pixelproof.apps.jobs import uploads
from pixelproof.errors import InputError
from pixelproof.formats.release import errata as files
from review.adjudication.errata import ErrataImport, errata_of, image_file, import_errata
from review.views.adjudication import PAGE_SIZE


@adjudicator_page
@require_http_methods(["GET", "HEAD", "POST"])
def errata(request: HttpRequest, pk: int) -> HttpResponse:
    """An upload is previewed first, and applied by its token."""
    dataset = get_object_or_404(Dataset, pk=pk)
    preview, error, token = None, None, request.POST.get("token", "")
    if request.method == "POST":
        try:
            if file := request.FILES.get("file"):
                token = uploads.receive(file=file)
            preview = _import(request, dataset, token, dry_run=bool(file))
            if not preview.dry_run:
                uploads.discard(token)
                messages.success(request, preview.summary)
                return redirect(request.path)
        except InputError as refusal:
            error = refusal
    shown = Paginator(errata_of(dataset), PAGE_SIZE).get_page(request.GET.get("page"))
    ids = dict(dataset.instances.filter(key__in=[each.id for each in shown]).values_list("key", "pk"))
    reply = render_in_admin(
        request,
        "review/adjudication/errata.html",
        title=f"Errata of {dataset}",
        dataset=dataset,
        page=shown,
        rows=[(each, ids[each.id]) for each in shown],
        preview=preview,
        token=token,
        error=error,
    )
    reply.status_code = 400 if error else 200
    return reply


@adjudicator_page
@require_safe
def table(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    return csv_download(files.TABLE, files.table(errata_of(get_object_or_404(Dataset, pk=pk))))


@adjudicator_page
@require_safe
def page(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)
    parts = files.page(errata_of(dataset), title=dataset.name, image=image_file)
    return download(files.PAGE, "".join(parts), "text/html; charset=utf-8")


def _import(request: HttpRequest, dataset: Dataset, token: str, *, dry_run: bool) -> ErrataImport:
    if not token:
        raise InputError("Choose a file.")
    with uploads.local_copy(token) as path:
        return import_errata(dataset=dataset, path=path, actor=request.user.get_username(), dry_run=dry_run)
