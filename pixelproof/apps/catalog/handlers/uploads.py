"""Imports an upload, and packs an export for download."""

from dataclasses import asdict
from typing import Any

from django.urls import reverse
from django.utils.text import slugify

from pixelproof.apps.catalog.services import uploads
from pixelproof.apps.catalog.services.datasets import get_dataset
from pixelproof.apps.catalog.services.exporting import export_dataset
from pixelproof.apps.catalog.services.importing import import_dataset
from pixelproof.apps.catalog.services.upload_jobs import EXPORT, IMPORT, read_settings
from pixelproof.apps.jobs.registry import Outcome, Progress, handler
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


@handler(EXPORT)
def export_zip(
    *, progress: Progress, token: str, name: str, format: str, labels: str = "recorded"
) -> Outcome:
    uploads.discard(token)  # what an attempt that crashed has left
    with scratch_folder() as work:
        exported = export_dataset(
            dataset=get_dataset(name=name), format=format, out=work / "out", progress=progress, labels=labels
        )
        packed = work / f"{slugify(name)[:100] or 'dataset'}-{format}.zip"
        pack(work / "out", packed, progress)
        uploads.keep(token=token, path=packed)
    link = reverse("export-download", args=[token])
    summary = " ".join([exported.summary, *exported.warnings])
    return Outcome(summary, link, asdict(exported) | {"download_url": link})
