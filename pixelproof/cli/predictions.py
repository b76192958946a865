"""`pixelproof predictions import | rescore | report | compare`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result, progress_bar
from pixelproof.errors import InputError

if TYPE_CHECKING:
    from pixelproof.apps.evaluations.services.report import ModelReport, NoImageRow
    from pixelproof.stats.intervals import Estimate

scoring_option = click.option(
    "--scoring",
    type=click.Choice(["read", "strict"]),
    default="read",
    show_default=True,
    help="read finds the answer that a reply commits to. strict takes only an answer and nothing else.",
)


@click.group()
def predictions() -> None:
    """Import, score and report the models' answers."""


@predictions.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--dataset", required=True, help="The dataset that the predictions are about.")
@click.option(
    "--name", default="", help="The evaluator to file them under. Default: the model that the file names."
)
@click.option("--id-column", default="", help="Where the usual names do not fit.")
@click.option("--answer-column", default="", help="The column of the model's answers.")
@click.option("--epoch", default=1, help="Which epoch of an Inspect log to take.", show_default=True)
@click.option("--ignore-targets", is_flag=True, help="Accept a file whose right answers differ from ours.")
@click.option("--ignore-unknown", is_flag=True, help="Pass over ids that the dataset does not have.")
@click.option("--verdict-column", default="", help="Take this column's right or wrong in place of ours.")
@click.option("--lettered", is_flag=True, help="A letter is a position, even where the options are letters.")
@click.option("--split", default="", help="The split of the dataset within which lmms-eval's doc_id counts.")
@scoring_option
@prints_result
def import_file(
    *,
    file: Path,
    dataset: str,
    id_column: str,
    answer_column: str,
    epoch: int,
    verdict_column: str,
    **options: Any,
) -> Result:
    """Import a table of ids and answers, VLMEvalKit results, lmms-eval samples or an Inspect log."""
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.apps.evaluations.services.importing import import_predictions
    from pixelproof.formats.predictions import read_predictions

    done = import_predictions(
        dataset=get_dataset(name=dataset),
        predictions=read_predictions(
            file, id_column=id_column, answer_column=answer_column, epoch=epoch, verdict_column=verdict_column
        ),
        **options,
    )
    return Result(done.as_json(), str(done))


@predictions.command()
@click.argument("dataset", required=False)
@click.option("--model", "names", multiple=True, help="Only this evaluator's replies.")
@scoring_option
@click.option("--judge", metavar="EVALUATOR", help="A model that reads the replies that no rule could.")
@click.option("--cost-cap", type=float, help="The most US dollars that the judge may spend.")
@click.option("--ignore-verdicts", is_flag=True, help="Use our own scoring in place of imported verdicts.")
@click.option("--dry-run", is_flag=True, help="Count the scores that would change, and change none.")
@prints_result
def rescore(
    *,
    dataset: str | None,
    names: tuple[str, ...],
    scoring: str,
    judge: str | None,
    cost_cap: float | None,
    ignore_verdicts: bool,
    dry_run: bool,
) -> Result:
    """Score stored replies again. No model is called, unless you name a judge."""
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.apps.evaluations.services.evaluators import get_evaluator
    from pixelproof.apps.evaluations.services.judging import check_judge, judge_unread
    from pixelproof.apps.evaluations.services.responses import score_again

    chosen: dict[str, Any] = {
        "dataset_id": None if dataset is None else get_dataset(name=dataset).pk,
        "evaluator_ids": [get_evaluator(name=name).pk for name in names],
    }
    if model := None if judge is None else get_evaluator(name=judge):
        check_judge(model, scoring, cost_cap)
        if dry_run:
            raise InputError(
                "A dry run calls no judge. The report counts the unparseable replies that it would read."
            )
    with progress_bar("Scoring") as progress:
        counts = score_again(
            **chosen, progress=progress, scoring=scoring, ignore_verdicts=ignore_verdicts, dry_run=dry_run
        )
        if not model:
            would = f"Of {counts.responses:,} stored replies, {counts.changed:,} would change."
            return Result(asdict(counts), would if dry_run else str(counts))
        judged = judge_unread(judge=model, **chosen, cost_cap=cost_cap, progress=progress)
    return Result(asdict(counts) | judged.as_json(), f"{counts}\n{judged}", 0 if judged.got_through else 1)


@predictions.command()
@click.argument("dataset")
@click.option(
    "--by", multiple=True, help="profile, experiment, agent, difficulty, world, or an imported column."
)
@click.option("--panel", multiple=True, help="An evaluator for the hard rule; give it three times.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Write CSV and SVG files here.")
@prints_result
def report(*, dataset: str, by: tuple[str, ...], panel: tuple[str, ...], out: Path | None) -> Result:
    """Accuracy beside chance and the human reviewers, and the hard worlds."""
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.apps.evaluations.services.evaluators import get_evaluator
    from pixelproof.apps.evaluations.services.report import GROUPINGS, model_report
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
    return Result(made.as_json(), _text(made, grouped=bool(by)) + (f"\nWrote {out}." if out else ""))


@predictions.command()
@click.argument("dataset")
@prints_result
def compare(*, dataset: str) -> Result:
    """The leaderboard before and after verification: accuracy, its change and rank."""
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.apps.evaluations.services.comparison import CAUTION, compare_labels

    made = compare_labels(dataset=get_dataset(name=dataset))
    if not made.models:
        return Result(
            made.as_json(), f"No model has answered {made.dataset} yet. See `pixelproof evaluate --help`."
        )
    table = [["model", "original", "verified", "change in points (95%)", "rank"]]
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
    return Result(made.as_json(), "\n".join([*_aligned(table), *made.notes, CAUTION]))


def _text(made: "ModelReport", *, grouped: bool) -> str:
    if not made.rows:
        return f"No model has answered {made.dataset} yet. See `pixelproof evaluate --help`."
    rows = [row for row in made.rows if grouped or row.by == "model"]
    head = ["model", "group", "answered", "unread", "scored only", "unparseable wrong", "chance", "humans"]
    table = [[*head, made.metric_name]] + [
        [
            row.model,
            row.group if row.by == "model" else f"{row.by} {row.group}",
            f"{row.answered:,}",
            f"{row.unparseable:,}",
            _percent(row.accuracy),
            _percent(row.accuracy_unparseable_wrong),
            _share(row.chance),
            _percent(row.human_accuracy),
            made.metric_name and _share(row.score),
        ]
        for row in rows
    ]
    lines = [*_aligned(table), "In brackets: 95% intervals, clustered by world."]
    if cut_off := sum(row.incomplete for row in rows if row.by == "model"):
        lines.append(f"Cut off at the token limit, and not counted: {cut_off:,}. Raise the limit.")
    if made.ruled_out:
        lines.append(
            f"Left out of scores, as invalid, defective, superseded or of a rejected world: {made.ruled_out:,}."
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
