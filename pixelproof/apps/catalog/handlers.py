"""The jobs that import, export and generate datasets, and that run worlds."""

from dataclasses import asdict

from django.urls import reverse
from django.utils.text import slugify

from pixelproof.apps.catalog.models import CheckRun, Instance, Replay, WorldVersion
from pixelproof.apps.catalog.params import Export, Import
from pixelproof.apps.catalog.services.checks import verify_version
from pixelproof.apps.catalog.services.datasets import get_dataset
from pixelproof.apps.catalog.services.exporting import check_export, export_dataset
from pixelproof.apps.catalog.services.generation import check_request, generate_dataset
from pixelproof.apps.catalog.services.importing import check_import, import_dataset
from pixelproof.apps.catalog.services.importing.uploaded import upload_of
from pixelproof.apps.catalog.services.patterns import mask_of, measure_version
from pixelproof.apps.catalog.services.replays import replay_version
from pixelproof.apps.catalog.services.rerenders import rerender_version
from pixelproof.apps.catalog.world_params import (
    Generate,
    MeasureMask,
    MeasurePattern,
    OnEachWorld,
    ReplayFresh,
    Rerender,
    Verify,
)
from pixelproof.apps.jobs import uploads
from pixelproof.apps.jobs.registry import Outcome, Run, handles
from pixelproof.formats.writing.zips import pack
from pixelproof.infrastructure.scratch import scratch_folder


@handles(Import, check=check_import)
def import_upload(params: Import, run: Run) -> Outcome:
    report = import_dataset(params, run.progress)
    if report.blocked or report.problems or params.dry_run:
        link = reverse("import-report", args=[upload_of(run.job)])
    elif params.update:
        link = reverse("dataset-versions", args=[get_dataset(name=params.name).pk])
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


@handles(Verify)
def verify(params: Verify, run: Run) -> Outcome:
    made, _ = verify_version(
        version=_version(params), seed=params.seed, difficulty=params.difficulty, progress=run.progress
    )
    return _outcome(made, "check")


@handles(ReplayFresh)
def replay(params: ReplayFresh, run: Run) -> Outcome:
    made, _ = replay_version(
        version=_version(params),
        scenes=params.scenes,
        seed=params.seed,
        difficulty=params.difficulty,
        progress=run.progress,
    )
    return _outcome(made, "replay")


@handles(Rerender)
def rerender(params: Rerender, run: Run) -> Outcome:
    return _outcome(rerender_version(version=_version(params), progress=run.progress), "replay")


@handles(MeasurePattern)
def pattern(params: MeasurePattern, run: Run) -> Outcome:
    found = measure_version(version=_version(params), progress=run.progress)
    link = f"{found.version.get_absolute_url()}#pattern"
    return Outcome(f"{str(found).capitalize()}.", link, {"pattern": found.pk})


@handles(MeasureMask)
def mask(params: MeasureMask, run: Run) -> Outcome:
    record = Instance.objects.get(pk=params.instance)
    found = mask_of(instance=record, progress=run.progress)
    return Outcome(f"{str(found).capitalize()}.", record.get_absolute_url(), {"cells": found.cells})


@handles(Generate, check=check_request)
def generate(params: Generate, run: Run) -> Outcome:
    made = generate_dataset(params, progress=run.progress)
    data = {"dataset": made.dataset.pk, "instances": made.instances, "added": made.added}
    return Outcome(made.summary, made.dataset.get_absolute_url(), data, passed=not made.shortfalls)


def _version(params: OnEachWorld) -> WorldVersion:
    return WorldVersion.objects.get(pk=params.version)


def _outcome(run: CheckRun | Replay, key: str) -> Outcome:
    return Outcome(run.summary, run.get_absolute_url(), {key: run.pk}, passed=run.passed)
