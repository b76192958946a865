from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.urls import reverse
from django.utils.text import slugify

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.finetunes.models import Finetune, Transfer
from pixelproof.apps.finetunes.services import finetunes, splits, study, tables, training
from pixelproof.apps.finetunes.services.report import report_of
from pixelproof.apps.jobs import uploads as downloads
from pixelproof.apps.jobs.registry import Outcome, Progress, handler
from pixelproof.formats.writing.zips import pack
from pixelproof.infrastructure.scratch import scratch_folder
from pixelproof.lora.design import Design
from pixelproof.lora.recipe import Setup


@handler("split")
def split(*, progress: Progress, token: str, dataset_id: int, design: dict[str, Any]) -> Outcome:
    dataset = Dataset.objects.get(pk=dataset_id)
    with scratch_folder() as work:
        out, packed = work / "split", work / f"{slugify(dataset.name)[:100] or 'dataset'}-split.zip"
        made = splits.export_splits(dataset=dataset, design=Design(**design), out=out, progress=progress)
        pack(out, packed, progress)
        downloads.keep(token=token, path=packed)
    made = [each | {"folder": Path(each["folder"]).name} for each in made]
    link = reverse("export-download", args=[token])
    return Outcome("\n".join(map(splits.describe, made)), link, {"splits": made, "download_url": link})


@handler("train", queue="training")
def train(*, progress: Progress, pk: int, **setup: Any) -> Outcome:
    finetune = Finetune.objects.get(pk=pk)
    training.train(finetune=finetune, setup=_in_background(setup), progress=progress)
    return Outcome(finetunes.describe(finetune), finetune.get_absolute_url(), {"finetune": pk})


@handler("transfer", queue="training")
def transfer(*, progress: Progress, pk: int, **setup: Any) -> Outcome:
    found = Transfer.objects.get(pk=pk)
    study.run_transfer(transfer=found, setup=_in_background(setup), progress=progress)
    report = report_of(found)
    return Outcome(tables.summary(report), found.get_absolute_url(), asdict(report), passed=not report.notes)


def _in_background(setup: dict[str, Any]) -> Setup:
    """A worker may share its machine with the web server, and reviewers come first."""
    return Setup(**setup | {"background": True})
