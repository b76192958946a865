"""The jobs that split and train. A worker may share its machine with the web server, so training gives way."""

from dataclasses import asdict
from pathlib import Path

from django.urls import reverse
from django.utils.text import slugify

from pixelproof.apps.finetunes.models import Finetune, Transfer
from pixelproof.apps.finetunes.params import RunFinetune, RunTransfer, SplitDataset
from pixelproof.apps.finetunes.services import finetunes, splits, study, tables, training
from pixelproof.apps.finetunes.services.report import report_of
from pixelproof.apps.jobs import uploads as downloads
from pixelproof.apps.jobs.registry import Outcome, Run, handles
from pixelproof.formats.writing.zips import pack
from pixelproof.infrastructure.scratch import scratch_folder


@handles(SplitDataset, check=splits.check_split)
def split(params: SplitDataset, run: Run) -> Outcome:
    with scratch_folder() as work:
        out, packed = work / "split", work / f"{slugify(params.dataset)[:100] or 'dataset'}-split.zip"
        made = splits.export_splits(params, out=out, progress=run.progress)
        pack(out, packed, run.progress)
        downloads.keep(token=(token := downloads.new_token()), path=packed)
    made = [each | {"folder": Path(each["folder"]).name} for each in made]
    link = reverse("export-download", args=[token])
    return Outcome("\n".join(map(splits.describe, made)), link, {"splits": made, "download_url": link})


@handles(RunFinetune, queue="training")
def train(params: RunFinetune, run: Run) -> Outcome:
    finetune = Finetune.objects.get(pk=params.pk)
    training.train(finetune=finetune, setup=params.setup.but(background=True), progress=run.progress)
    return Outcome(finetunes.describe(finetune), finetune.get_absolute_url(), {"finetune": params.pk})


@handles(RunTransfer, queue="training")
def transfer(params: RunTransfer, run: Run) -> Outcome:
    found = Transfer.objects.get(pk=params.pk)
    study.run_transfer(transfer=found, setup=params.setup.but(background=True), progress=run.progress)
    report = report_of(found)
    return Outcome(tables.summary(report), found.get_absolute_url(), asdict(report), passed=not report.notes)
