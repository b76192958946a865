"""`pixelproof write-up` and `pixelproof accuracy-table`"""

import textwrap
from pathlib import Path

import click

from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result
from pixelproof.cli.study import find_study
from pixelproof.errors import InputError


@click.command("write-up")
@click.argument("slug")
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="A zip of tables, charts and methods."
)
@click.option("--precision", type=float, help="The wanted half-width, in percentage points. Default: 2.")
@click.option("--names", is_flag=True, help="Give reviewers' real names.")
@click.option("--pseudonyms", is_flag=True, help="R1, R2 and so on in place of names. This is the default.")
@prints_result
def write_up(slug: str, out: Path | None, precision: float | None, names: bool, pseudonyms: bool) -> Result:
    """Give the share of instances that a study found valid, and its methods, for a paper."""
    if names and pseudonyms:
        raise InputError("Give --names or --pseudonyms, not both.")
    study = find_study(slug)
    from pixelproof.infrastructure.moments import one_moment
    from review.services.log import COMMAND_LINE
    from review.write_up.bundle import WriteUp
    from review.write_up.valid_share import DEFAULT_POINTS

    points = DEFAULT_POINTS if precision is None else precision
    with one_moment():
        made = WriteUp(study, actor=COMMAND_LINE, names=names, points=points)
        texts = (made.methods, made.need and made.need.advice, made.account.rulings.later_rulings)
        figures, archive = made.as_json(), made.as_zip() if out else b""
    parts = [textwrap.fill(text, 100) for text in texts if text]
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(archive)
        parts.append(f"Wrote {out}.")
    return Result(figures | {"file": str(out) if out else None}, "\n\n".join(parts))


@click.command("accuracy-table")
@click.argument("dataset")
@click.option(
    "--by", default="task", help="Group by task, profile, experiment, difficulty, or an imported column."
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for the table as LaTeX, Markdown and CSV.",
)
@prints_result
def accuracy_table(dataset: str, by: str, out: Path | None) -> Result:
    """Accuracy by task for people, each model and chance, for a paper."""
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.infrastructure.moments import one_moment
    from review.services.log import COMMAND_LINE
    from review.write_up.accuracy_table import FILE_TYPES, AccuracyTable

    with one_moment():
        table = AccuracyTable(get_dataset(name=dataset), actor=COMMAND_LINE, by=by)
        figures, parts = table.as_json(), [table.file("md").decode().rstrip(), table.note]
    paths = [out / f"accuracy-table.{suffix}" for suffix in FILE_TYPES] if out else []
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(table.file(path.suffix[1:]))
    parts.append("\n".join(f"Wrote {path}." for path in paths))
    return Result(figures | {"files": list(map(str, paths))}, "\n\n".join(filter(None, parts)))
