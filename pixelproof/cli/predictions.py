"""`pixelproof predictions import | delete | rescore | report | compare`."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pixelproof.apps.evaluations.params import Averaged, DeletePredictions, ImportPredictions, ScoreAgain
from pixelproof.cli.database import open_database
from pixelproof.cli.declared import runs, takes
from pixelproof.cli.output import Progress, Result, prints_result

if TYPE_CHECKING:
    from pixelproof.apps.evaluations.services.report import AccuracyRow, ModelReport, NoImageRow
    from pixelproof.stats.intervals import Estimate


@click.group()
def predictions() -> None:
    """Import, score and report the models' answers."""


@predictions.command("import")
@runs(ImportPredictions, "Importing")
def import_file(params: ImportPredictions, progress: Progress) -> Result:
    """Import a table of replies or probabilities, a harness's results, or a folder of them."""
    from pixelproof.apps.evaluations.services.importing import import_predictions

    done = import_predictions(params, progress=progress)
    return Result(done.as_json(), str(done))


@predictions.command()
@takes(DeletePredictions)
def delete(given: dict[str, Any]) -> Result:
    """Delete one model's responses to a dataset."""
    open_database()
    from pixelproof.apps.evaluations.services.work import delete_predictions

    done = delete_predictions(DeletePredictions.of(given))
    return Result(vars(done), str(done))


@predictions.command()
@runs(ScoreAgain, "Scoring")
def rescore(params: ScoreAgain, progress: Progress) -> Result:
    """Score stored replies again. No model is called, unless you name a judge."""
    from pixelproof.apps.evaluations.services import work

    done = work.score_again(params, progress=progress)
    return Result(done.as_json(), str(done), 0 if done.got_through else 1)


@predictions.command()
@click.argument("dataset")
@click.option(
    "--by",
    multiple=True,
    help="Group by task, profile, experiment, agent, difficulty, or an imported column. Repeatable.",
)
@click.option("--panel", multiple=True, help="An evaluator for the hard rule; give it three times.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Write CSV and SVG files here.")
@takes(Averaged)
def report(
    given: dict[str, Any], *, dataset: str, by: tuple[str, ...], panel: tuple[str, ...], out: Path | None
) -> Result:
    """Accuracy beside chance and the human reviewers, and the hard tasks."""
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.apps.evaluations.services.evaluators import get_evaluator
    from pixelproof.apps.evaluations.services.leaderboard import GROUPINGS
    from pixelproof.apps.evaluations.services.report import model_report
    from pixelproof.apps.evaluations.services.report_files import write_report
    from pixelproof.infrastructure.moments import one_moment
    from review.services.log import COMMAND_LINE

    found = get_dataset(name=dataset)
    with one_moment():
        made = model_report(
            dataset=found,
            actor=COMMAND_LINE,
            groupings=("model", *by) if by else tuple(GROUPINGS),
            panel=[get_evaluator(name=name) for name in panel] or None,
            headline=Averaged.of(given).headline(),
        )
        if out:
            write_report(report=made, dataset=found, folder=out)
    return Result(
        made.as_json(), _text(made, found.task_noun, grouped=bool(by)) + (f"\nWrote {out}." if out else "")
    )


@predictions.command()
@click.argument("dataset")
@prints_result
def compare(*, dataset: str) -> Result:
    """The leaderboard before and after rulings, and as it would be if every instance were checked."""
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.apps.evaluations.services.comparison import compare_labels
    from review.services.log import COMMAND_LINE

    made = compare_labels(dataset=get_dataset(name=dataset), actor=COMMAND_LINE)
    if not made.models:
        return Result(
            made.as_json(), f"No model has answered {made.dataset} yet. See `pixelproof evaluate --help`."
        )
    table = [["model", "recorded", "after rulings", "change in points (95%)", "rank"]]
    if not made.why_no_estimate:
        table[0] += ["if all were checked (95%)", "rank then"]
    for row in made.models:
        change = "-" if row.change is None else f"{100 * row.change:+z.1f}"
        if row.low is not None and row.high is not None:
            change += f" ({100 * row.low:+z.1f} to {100 * row.high:+z.1f})"
        table.append(
            [
                row.model,
                f"{_share(row.original)} of {row.n_original:,}",
                f"{_share(row.verified)} of {row.n_verified:,}",
                change,
                f"{row.rank_original or '-'} -> {row.rank_verified or '-'}",
            ]
        )
        if not made.why_no_estimate:
            interval = f"({_share(row.estimated_low)} to {_share(row.estimated_high)})"
            table[-1] += [f"{_share(row.estimated)} {interval}", row.possible_ranks]
    return Result(made.as_json(), "\n".join([*_aligned(table), *made.notes]))


def _text(made: "ModelReport", noun: str, *, grouped: bool) -> str:
    if not made.rows:
        return f"No model has answered {made.dataset} yet. See `pixelproof evaluate --help`."
    rows = sorted(
        (row for row in made.rows if grouped or row.by == "model"), key=lambda row: row.rank or math.inf
    )
    columns: dict[str, Callable[[AccuracyRow], str]] = {
        "rank": lambda row: str(row.rank or ""),
        "model": lambda row: row.model,
        "group": lambda row: "all" if row.by == "model" else f"{row.by} {row.group}",
        "score": lambda row: _share(row.score),
        "accuracy": lambda row: _percent(row.accuracy_all_replies),
        "replies": lambda row: f"{row.replies:,} of {row.instances:,}",
        "unread": lambda row: f"{row.unparseable:,}",
        "scored only": lambda row: _share(row.accuracy.value),
        "bias": lambda row: _share(row.bias_share),
        "chance": lambda row: _share(row.chance),
        "humans": lambda row: _percent(row.human_accuracy),
    }
    optional = {"group": grouped, "score": made.score_name, "bias": made.headline.bias_column}
    shown = {name: cell for name, cell in columns.items() if optional.get(name, True)}
    lines = _aligned([list(shown), *([cell(row) for cell in shown.values()] for row in rows)])
    lines.append(
        f"Accuracy counts unread, refused and cut-off replies as wrong. Brackets: 95% intervals, by {noun}."
    )
    if made.score_name:
        lines.append(f"The score, which ranks: {made.score_name}.")
    if made.headline.bias_column:
        lines.append(f"Bias is the share of replies that give {made.headline.bias_column}.")
    if cut_off := sum(row.incomplete for row in rows if row.by == "model"):
        lines.append(f"Cut off at the token limit: {cut_off:,}. Raise the limit.")
    if made.ruled_out:
        lines.append(
            f"Left out of scores, as invalid, defective, superseded or of a rejected {noun}: {made.ruled_out:,}."
        )
    if note := str(made.outdated):
        lines.append(f"{note} See `pixelproof predictions rescore`.")
    counts = ", ".join(f"{count:,} {status}" for status, count in made.hard_counts.items())
    lines.append(f"Hard rule (panel: {', '.join(made.panel) or 'none'}): {counts}.")
    return "\n".join([*lines, *no_image_text(made.no_image)])


def no_image_text(rows: Sequence["NoImageRow"]) -> list[str]:
    table = [["model", "task", "answered", "without images", "chance", "with images", ""]] + [
        [
            *(row.model, row.task, f"{row.answered:,}", _percent(row.accuracy)),
            *(_share(row.chance), _share(row.with_images), "above chance" * row.above_chance),
        ]
        for row in rows
    ]
    return ["", *_aligned(table)] if rows else []


def _aligned(table: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table]


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.1%}"


def _percent(estimate: "Estimate") -> str:
    if estimate.value is None:
        return "-"
    return f"{estimate.value:.1%} ({estimate.low:.1%} to {estimate.high:.1%})"
