"""The pages that import and export datasets."""

from pathlib import PurePath

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from pixelproof.apps.catalog.admin.import_forms import ImportForm, UploadForm
from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.params import Export
from pixelproof.apps.catalog.services import upload_jobs
from pixelproof.apps.catalog.services.importing.preview import preview
from pixelproof.apps.console import hooks
from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.apps.jobs import uploads
from pixelproof.apps.jobs.forms import ParamsForm, job_page
from pixelproof.errors import InputError
from pixelproof.formats.reading.problems import Problem, by_cause

_MOST_CAUSES = 50


@hooks.on_list(Dataset)
def import_link() -> hooks.Link:
    return hooks.Link("Import a dataset", reverse("import-upload"))


@hooks.on_page(Dataset)
def export_panel(dataset: Dataset) -> hooks.Panel:
    form = ParamsForm(Export, fixed={"dataset": dataset.name}, auto_id="export-%s")
    return hooks.Panel("Export", "catalog/export.html", {"dataset": dataset, "form": form})


@organiser_page
def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        try:
            return redirect("import-preview", uploads.receive(file=form.cleaned_data["file"]))
        except InputError as error:
            form.add_error("file", str(error))
    return render_in_admin(request, "catalog/import_upload.html", title="Import a dataset", form=form)


@organiser_page
def choose_mapping(request: HttpRequest, token: str) -> HttpResponse:
    try:
        file = PurePath(uploads.name_of(token))
    except InputError as error:
        messages.error(request, str(error))
        return redirect("import-upload")
    if request.method == "POST":
        form = ImportForm(request.POST)
    elif earlier := upload_jobs.last_import(token):
        form = ImportForm.from_params(earlier.params)
    else:
        form = ImportForm({"name": file.stem})
    if form.is_valid() and (action := request.POST.get("action")) in ("import", "check"):
        job = upload_jobs.queue_import(
            token=token,
            name=form.cleaned_data["name"],
            mapping=form.mapping(),
            terms=form.terms(),
            dry_run=action == "check",
            may_retry=True,
            reading=form.reading(),
            metric=form.cleaned_data["metric"],
            may_add=form.adds,
        )
        return redirect(job)
    with uploads.local_copy(token) as path:
        shown = preview(
            path=path,
            name=form.cleaned_data.get("name", file.stem),
            mapping=form.mapping(),
            reading=upload_jobs.read_settings(form.reading()),
        )
    form.suggest(shown.detected, shown.terms)
    template = "catalog/import_preview.html" + ("#preview" if request.headers.get("HX-Request") else "")
    return render_in_admin(request, template, title=f"Import {file.name}", form=form, preview=shown)


@organiser_page
def report(request: HttpRequest, token: str) -> HttpResponse:
    if not (job := upload_jobs.last_import(token)):
        raise Http404
    if "problems" not in job.result:
        return redirect(job)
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
        retry=uploads.exists(token),
        dataset=Dataset.objects.filter(name=job.params["name"]).first(),
    )


@organiser_page
def export(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)
    return job_page(request, Export, title=f"Export {dataset}", dataset=dataset, button="Export as a zip")
