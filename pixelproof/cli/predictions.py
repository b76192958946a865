"""`pixelproof predictions import | rescore | report`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result, progress_bar

if TYPE_CHECKING:
    from pixelproof.apps.evaluations.services.report import ModelReport
    from pixelproof.stats.intervals import Estimate


@click.group()
def predictions() -> None:
    """Import, score and report the models' answers."""


@predictions.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--dataset", required=True, help="The dataset that the predictions are about.")
@click.option("--name", default="", help="The evaluator to file them under. An Inspect log names its own.")
@click.option("--id-column", default="", help="Where the usual names do not fit.")
@click.option("--answer-column", default="", help="The column of the model's answers.")
@click.option("--epoch", default=1, help="Which epoch of an Inspect log to take.", show_default=True)
@click.option("--ignore-targets", is_flag=True, help="Accept a file whose right answers differ from ours.")
@prints_result
def import_file(
    *,
    file: Path,
    dataset: str,
    name: str,
    id_column: str,
    answer_column: str,
    epoch: int,
    ignore_targets: bool,
) -> Result:
    """Import a table of ids and answers, VLMEvalKit results, lmms-eval samples or an Inspect log."""
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.apps.evaluations.services.importing import import_predictions
    from pixelproof.formats.predictions import read_predictions

    done = import_predictions(
        dataset=get_dataset(name=dataset),
        predictions=read_predictions(file, id_column=id_column, answer_column=answer_column, epoch=epoch),
        name=name,
        ignore_targets=ignore_targets,
    )
    return Result(done.as_json(), str(done))


@predictions.command()
@click.argument("dataset", required=False)
@click.option("--model", "names", multiple=True, help="Only this evaluator's replies.")
@prints_result
def rescore(*, dataset: str | None, names: tuple[str, ...]) -> Result:
    """Score stored replies again, without calling a model."""
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.apps.evaluations.services.evaluators import get_evaluator
    from pixelproof.apps.evaluations.services.responses import score_again

    with progress_bar("Scoring") as progress:
        counts = score_again(
            dataset_id=None if dataset is None else get_dataset(name=dataset).pk,
            evaluator_ids=[get_evaluator(name=name).pk for name in names],
            progress=progress,
        )
    return Result(asdict(counts), str(counts))


@predictions.command()
@click.argument("dataset")
@click.option("--by", multiple=True, help="profile, experiment, agent, difficulty or world. Default: all.")
@click.option("--panel", multiple=True, help="An evaluator for the hard rule; give it three times.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Write CSV and SVG files here.")
@prints_result
def report(*, dataset: str, by: tuple[str, ...], panel: tuple[str, ...], out: Path | None) -> Result:
    """Accuracy beside chance and the human reviewers, and the hard worlds."""
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.apps.evaluations.services.accuracy import GROUPINGS
    from pixelproof.apps.evaluations.services.evaluators import get_evaluator
    from pixelproof.apps.evaluations.services.report import model_report
    from pixelproof.apps.evaluations.services.report_files import write_report
    from review.services.log import COMMAND_LINE

    found = get_dataset(name=dataset)
    made = model_report(
        dataset=found,
        actor=COMMAND_LINE,
        groupings=("model", *by) if by else tuple(GROUPINGS),
        panel=[get_evaluator(name=name) for name in panel] or None,
    )
    if out:
        write_report(report=made, dataset=found, folder=out)
    return Result(made.as_json(), _text(made, shown=("model", *by)) + (f"\nWrote {out}." if out else ""))


def _text(made: "ModelReport", *, shown: tuple[str, ...]) -> str:
    if not made.rows:
        return f"No model has answered {made.dataset} yet. See `pixelproof evaluate --help`."
    table = [["model", "group", "answered", "scored only", "unparseable wrong", "chance", "humans"]]
    table += [
        [
            row.model,
            row.group if row.by == "model" else f"{row.by} {row.group}",
            f"{row.scored + row.unparseable:,}",
            _percent(row.accuracy),
            _percent(row.accuracy_unparseable_wrong),
            "-" if row.chance is None else f"{row.chance:.1%}",
            _percent(row.human_accuracy),
        ]
        for row in made.rows
        if row.by in shown
    ]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table]
    lines.append("In brackets: 95% intervals, clustered by world.")
    if made.ruled_out:
        lines.append(f"Left out: {made.ruled_out:,} instances that are invalid or of a rejected world.")
    counts = ", ".join(f"{count:,} {status}" for status, count in made.hard_counts.items())
    return "\n".join([*lines, f"Hard rule (panel: {', '.join(made.panel) or 'none'}): {counts}."])


def _percent(estimate: "Estimate") -> str:
    if estimate.value is None:
        return "-"
    return f"{estimate.value:.1%} ({estimate.low:.1%} to {estimate.high:.1%})"
