"""Imports an upload, and packs an export for download."""

from dataclasses import asdict

from django.urls import reverse
from django.utils.text import slugify

from pixelproof.apps.catalog.params import Export, Import
from pixelproof.apps.catalog.services.datasets import get_dataset
from pixelproof.apps.catalog.services.exporting import check_export, export_dataset
from pixelproof.apps.catalog.services.importing import check_import, import_dataset
from pixelproof.apps.catalog.services.importing.uploaded import upload_of
from pixelproof.apps.jobs import uploads
from pixelproof.apps.jobs.registry import Outcome, Run, handles
from pixelproof.formats.writing.zips import pack
from pixelproof.infrastructure.scratch import scratch_folder


@handles(Import, check=check_import)
def import_upload(params: Import, run: Run) -> Outcome:
    report = import_dataset(params, run.progress)
    if report.blocked or report.problems or params.dry_run:
        link = reverse("import-report", args=[upload_of(run.job)])
    else:
        link = get_dataset(name=params.name).get_absolute_url()
    return Outcome(report.text, link, report.as_json(), passed=not report.blocked)


@handles(Export, check=check_export)
def export_zip(params: Export, run: Run) -> Outcome:
    token = uploads.new_token()
    with scratch_folder() as work:
        exported = export_dataset(params, out=work / "out", progress=run.progress)
        packed = work / f"{slugify(params.dataset)[:100] or 'dataset'}-{params.format}-{params.labels}.zip"
        pack(work / "out", packed, run.progress)
        uploads.keep(token=token, path=packed)
    link = reverse("export-download", args=[token])
    summary = " ".join([exported.summary, *exported.warnings])
    return Outcome(summary, link, asdict(exported) | {"download_url": link})
