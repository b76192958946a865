"""The pages that import and export datasets."""

import io
from collections.abc import Mapping
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.text import slugify

from pixelproof.apps.catalog.admin.import_forms import (
    ImportForm,
    UploadForm,
    as_typed,
    with_line,
    with_recipe,
)
from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.params import Export, Import
from pixelproof.apps.catalog.services.importing.preview import Preview, preview
from pixelproof.apps.catalog.services.importing.uploaded import last_import
from pixelproof.apps.catalog.services.versions import RowChange
from pixelproof.apps.console import hooks
from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.apps.jobs import queue, uploads
from pixelproof.apps.jobs.forms import job_page
from pixelproof.apps.jobs.registry import params_of
from pixelproof.errors import InputError
from pixelproof.formats.reading.problems import Problem, by_cause
from pixelproof.formats.recipes import listed

_MOST_CAUSES = 50


@hooks.on_list(Dataset)
def import_link() -> hooks.Link:
    return hooks.Link("Import a dataset", reverse("import-upload"))


@organiser_page
def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        try:
            token = uploads.receive(file=form.cleaned_data["file"])
            return redirect(reverse("import-preview", args=[token], query=request.GET))
        except InputError as error:
            form.add_error("file", str(error))
    title = f"A new version of {name}" if (name := request.GET.get("update")) else "Import a dataset"
    return render_in_admin(request, "catalog/import_upload.html", title=title, form=form)


@organiser_page
def choose_recipe(request: HttpRequest, token: str) -> HttpResponseBase:
    try:
        file = uploads.path_of(token)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("import-upload")
    action, data = request.POST.get("action"), request.POST.dict()
    if request.method != "POST":
        earlier = last_import(token)
        data = as_typed(Import.of(params_of(earlier).values())) if earlier else {"name": file.stem}
        if name := request.GET.get("update"):
            data |= {"name": name, "update": "on"}
    if action == "compare":
        data |= {"update": "on", "append": ""}
    if line := request.POST.get("choice") or request.GET.get("choice"):
        data = with_line(data, line)
    form = ImportForm(data, file)
    if form.is_valid() and action in ("import", "check", "compare"):
        is_update = form.params.update  # which is carried out only from the page that shows its difference
        params = form.params.but(
            dry_run=action == "check" or is_update, only_new=not is_update and "add" not in form.fields
        )
        try:
            return redirect(queue.submit(params, actor=request.user.get_username(), form_url=request.path))
        except InputError as error:
            form.refuse(error)
    shown = _preview(token, ImportForm(data | {"name": data.get("name", "").strip() or file.stem}, file))
    if action == "save" and shown.recipe:
        name = f"{slugify(file.stem) or 'recipe'}.toml"
        return FileResponse(io.BytesIO(shown.recipe.encode()), as_attachment=True, filename=name)
    if action == "edit" and shown.recipe:
        form = ImportForm(with_recipe(data, shown.recipe), file)
        form.is_valid()
    form.suggest(shown)
    template = "catalog/import_preview.html" + ("#preview" if request.headers.get("HX-Request") else "")
    return render_in_admin(
        request, template, title=f"Import {file.name}", form=form, preview=shown, recipes=listed()
    )


def _preview(token: str, form: ImportForm) -> Preview:
    form.is_valid()  # it has its `params` even where it only waits for a tick
    if not hasattr(form, "params"):
        return Preview(problems=[str(error) for errors in form.errors.values() for error in errors])
    with uploads.local_copy(token) as path:
        return preview(form.params.but(file=path))


@organiser_page
def report(request: HttpRequest, token: str) -> HttpResponse:
    if not (job := last_import(token)):
        raise Http404
    if "problems" not in job.result:
        return redirect(job)
    asked = Import.of(params_of(job).values())
    may_update = asked.update and asked.dry_run and job.status == job.Status.DONE and uploads.exists(token)
    if request.method == "POST":
        if not (may_update and request.POST.get("compared") == str(job.pk)):
            messages.error(request, "Nothing was changed, as that comparison is no longer the latest.")
            return redirect(request.path)
        try:
            params = asked.but(dry_run=False, from_version=job.result["earlier_version"])
            return redirect(queue.submit(params, actor=request.user.get_username(), form_url=request.path))
        except InputError as error:
            messages.error(request, str(error))
            return redirect("import-preview", token)
    problems = sorted(job.result["problems"], key=lambda problem: not problem["blocking"])
    causes = by_cause(Problem(**problem) for problem in problems)
    return render_in_admin(
        request,
        "catalog/import_report.html",
        title=job.label,
        job=job,
        causes=causes[:_MOST_CAUSES],
        is_cut=len(causes) > _MOST_CAUSES or any(cause.rest for cause in causes),
        problems=Paginator(problems, 200).get_page(request.GET.get("page")),
        token=token,
        may_update=may_update,
        differences=_by_kind(job.result) if asked.dry_run else [],
        retry=uploads.exists(token),
        dataset=Dataset.objects.filter(name=job.params["name"]).first(),
    )


def _by_kind(result: Mapping[str, Any]) -> list[tuple[str, int, list[RowChange]]]:
    """Of an update: each kind of row, how many there are, and the first of them."""
    rows = map(RowChange.from_json, result.get("differences", ()))
    return [(kind, result[kind], list(some)) for kind, some in groupby(rows, attrgetter("kind"))]


@organiser_page
def export(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)
    return job_page(request, Export, title=f"Export {dataset}", dataset=dataset, button="Export as a zip")
