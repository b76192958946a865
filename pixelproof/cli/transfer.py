"""`pixelproof transfer`"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result, progress_bar
from pixelproof.cli.training_options import example_options, hold_out_options, recipe_options, typed
from pixelproof.errors import InputError
from pixelproof.lora.design import Design
from pixelproof.lora.recipe import Recipe, Setup, part

if TYPE_CHECKING:
    from pixelproof.apps.finetunes.models import Transfer


@click.command()
@click.argument("name")
@click.option("--dataset", help="The dataset to split and train on.")
@click.option("--model", "models", multiple=True, help="A base model's hub id or folder. Repeatable.")
@hold_out_options
@click.option("--benchmark", "benchmarks", multiple=True, help="Also test on this dataset. Repeatable.")
@click.option("--anls", multiple=True, metavar="DATASET", help="A benchmark to score by ANLS. Repeatable.")
@click.option(
    "--splits", "repeats", type=int, help="Checkpoints, each with its own seed. Default: 4, or 1 a profile."
)
@example_options
@recipe_options
@click.option("--report", "only_report", is_flag=True, help="Run nothing: report what is stored.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write transfer.csv and transfer.tex here.",
)
@prints_result
def transfer(*, name: str, only_report: bool, out: Path | None, **options: Any) -> Result:
    """Split, evaluate the base, train, evaluate and report. Run it again, or with NAME alone, to resume."""
    given = typed(options)
    setup = Setup(**part(Setup, given))
    open_database()
    from pixelproof.apps.finetunes.models import Transfer
    from pixelproof.apps.finetunes.services import tables, work
    from pixelproof.apps.finetunes.services.report import report_of
    from pixelproof.apps.finetunes.services.study import run_transfer

    if only_report and given:
        raise InputError("--report takes a study's name, and no settings.")
    study = _open(name, given) if given.keys() - part(Setup, given).keys() else work.find(Transfer, name=name)
    if out:
        out.mkdir(parents=True, exist_ok=True)  # a bad path must not wait until the end to show
    if not only_report:
        with progress_bar("Asking and training") as progress:
            run_transfer(transfer=study, setup=setup, progress=progress)
    report = report_of(study)
    if out:
        tables.write_files(report=report, out=out)
    return Result({"transfer": name} | asdict(report), tables.text(report), 1 if report.notes else 0)


def _open(name: str, given: dict[str, Any]) -> "Transfer":
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.apps.finetunes.services.transfers import design_of, open_transfer

    if "dataset" not in given:
        raise InputError("A study needs --dataset and --model. To resume one, give its name alone.")
    return open_transfer(
        name=name,
        dataset=get_dataset(name=given["dataset"]),
        base_models=given.get("models", ()),
        design=design_of(part(Design, given)),
        recipe=Recipe(**part(Recipe, given)),
        benchmarks=[get_dataset(name=each) for each in given.get("benchmarks", ())],
        anls=[get_dataset(name=each) for each in given.get("anls", ())],
    )
