"""Imports an upload, and packs an export for download."""

from dataclasses import asdict
from typing import Any

from django.urls import reverse
from django.utils.text import slugify

from pixelproof.apps.catalog.params import Export
from pixelproof.apps.catalog.services.datasets import get_dataset
from pixelproof.apps.catalog.services.exporting import check_export, export_dataset
from pixelproof.apps.catalog.services.importing import import_dataset
from pixelproof.apps.catalog.services.upload_jobs import IMPORT, read_settings
from pixelproof.apps.jobs import uploads
from pixelproof.apps.jobs.registry import Outcome, Progress, Run, handler, handles
from pixelproof.errors import InputError
from pixelproof.formats.records import Terms
from pixelproof.formats.writing.zips import pack
from pixelproof.infrastructure.outages import outage
from pixelproof.infrastructure.scratch import scratch_folder


@handler(IMPORT)
def import_upload(
    *,
    progress: Progress,
    token: str,
    name: str,
    mapping: dict[str, str],
    terms: dict[str, Any],
    dry_run: bool,
    may_retry: bool,
    reading: dict[str, str] | None = None,
    metric: str = "",
    may_add: bool = True,
) -> Outcome:
    try:
        with uploads.local_copy(token) as path:
            report = import_dataset(
                path=path,
                name=name,
                mapping=mapping,
                terms=Terms(**terms),
                dry_run=dry_run,
                progress=progress,
                reading=read_settings(reading or {}),
                metric=metric,
                may_add=may_add,
            )
    except InputError as error:
        if not (may_retry or outage(error)):  # after an outage, the job runs again
            uploads.discard(token)
        raise
    stored = not (report.blocked or dry_run)
    if stored or not may_retry:
        uploads.discard(token)
    clean = stored and not report.problems
    link = get_dataset(name=name).get_absolute_url() if clean else reverse("import-report", args=[token])
    return Outcome(report.summary, link, report.as_json(), passed=not report.blocked)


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
