"""`pixelproof split`, `train` and `transfer`."""

from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from pixelproof.apps.finetunes.params import NewFinetune, NewTransfer, SplitDataset
from pixelproof.cli.declared import runs, takes, working
from pixelproof.cli.output import Progress, Result
from pixelproof.errors import InputError
from pixelproof.lora.hyperparameters import Setup
from pixelproof.params import Params, options_of, required

_FOLDER = click.Path(file_okay=False, path_type=Path)


class _Resume(Params):
    """A name alone resumes the work, and the setup may differ from the last run's."""

    name: str = required(argument=True)
    setup: Setup


@click.command()
@runs(SplitDataset, "Writing")
@click.option("--out", type=click.Path(path_type=Path), required=True, help="A new or empty folder.")
def split(params: SplitDataset, progress: Progress, *, out: Path) -> Result:
    """Write DATASET as train.jsonl, validation.jsonl and test.jsonl, with no world or image on both sides."""
    from pixelproof.apps.finetunes.services.splits import describe, export_splits

    made = export_splits(params, out=out, progress=progress)
    return Result({"dataset": params.dataset, "splits": made}, "\n".join(map(describe, made)))


@click.command()
@takes(NewFinetune, _Resume)
@click.option(
    "--out", type=click.Path(path_type=Path), help="Also write the adapter to this new or empty folder."
)
def train(given: dict[str, Any], *, out: Path | None) -> Result:
    """Train a LoRA adapter, which becomes the evaluator NAME. Run it again, or with NAME alone, to resume."""
    params = _Resume.of(given) if _resumes(given) else NewFinetune.of(given)
    with working(params, "Training") as progress:
        from pixelproof.apps.catalog.services.exporting import new_folder
        from pixelproof.apps.evaluations.services.adapters import fetch_folder
        from pixelproof.apps.finetunes.api import FinetuneSerializer
        from pixelproof.apps.finetunes.models import Finetune
        from pixelproof.apps.finetunes.services import finetunes, training, work

        with new_folder(out) if out else nullcontext():
            if isinstance(params, NewFinetune):
                finetune = finetunes.open_finetune(params)
            else:
                finetune = work.find(Finetune, name=params.name)
            training.train(finetune=finetune, setup=params.setup, progress=progress)
            if out:
                fetch_folder(name=finetune.adapter, into=out)
    text = finetunes.describe(finetune) + (f"\nThe adapter is in {out}." if out else "")
    return Result(FinetuneSerializer(finetune).data, text)


@click.command()
@takes(NewTransfer, _Resume)
@click.option("--report", "only_report", is_flag=True, help="Run nothing: report what is stored.")
@click.option("--out", type=_FOLDER, help="Write transfer.csv and transfer.tex here.")
def transfer(given: dict[str, Any], *, only_report: bool, out: Path | None) -> Result:
    """Split, evaluate the base, train, evaluate and report. Run it again, or with NAME alone, to resume."""
    if only_report and given.keys() != {"name"}:
        raise InputError("--report takes a study's name, and no settings.")
    if not (_resumes(given) or given.keys() >= {"dataset", "models"}):
        raise InputError("A study needs --dataset and --model. To resume one, give its name alone.")
    params = _Resume.of(given) if _resumes(given) else NewTransfer.of(given)
    with working(params, "Asking and training") as progress:
        from pixelproof.apps.finetunes.models import Transfer
        from pixelproof.apps.finetunes.services import tables, transfers, work
        from pixelproof.apps.finetunes.services.report import report_of
        from pixelproof.apps.finetunes.services.study import run_transfer

        if isinstance(params, NewTransfer):
            study = transfers.open_transfer(params)
        else:
            study = work.find(Transfer, name=params.name)
        if out:
            out.mkdir(parents=True, exist_ok=True)  # a bad path must not wait until the end to show
        if not only_report:
            run_transfer(transfer=study, setup=params.setup, progress=progress)
    report = report_of(study)
    if out:
        tables.write_files(report=report, out=out)
    return Result({"transfer": params.name} | asdict(report), tables.text(report), 1 if report.notes else 0)


def _resumes(given: dict[str, Any]) -> bool:
    return given.keys() <= options_of(_Resume).keys()
