"""`pixelproof errata ...`"""

from pathlib import Path

import click

from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result
from pixelproof.markup import counted

_SHOWN = 30


@click.group()
def errata() -> None:
    """Take a dataset's known faults in from a table, or write them out."""


@errata.command("import")
@click.argument("dataset")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--encoding", help="The file's text encoding, where it is read wrongly without this.")
@prints_result
def import_(dataset: str, file: Path, dry_run: bool, encoding: str | None) -> Result:
    """Make a ruling for each row of FILE, or none if any row is wrong.

    Its columns are id and ruling, and optionally answer, accepted, question, options, category, reason, note and
    source.
    """
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from review.adjudication.errata import import_errata
    from review.services.log import COMMAND_LINE

    done = import_errata(
        dataset=get_dataset(name=dataset), path=file, actor=COMMAND_LINE, dry_run=dry_run, encoding=encoding
    )
    lines = [
        f"  {each['id']}: {each['ruling']}"
        + (f", from {each['recorded_answer']} to {each['answer']}" if each["answer"] else "")
        + "".join(f", also {answer}" for answer in each["accepted"])
        for each in done.changes[:_SHOWN]
    ]
    more = [f"  and {len(done.changes) - _SHOWN:,} more"] * (len(done.changes) > _SHOWN)
    return Result(done.as_json(), "\n".join([done.summary, *lines, *more, *done.warnings]))


@errata.command()
@click.argument("dataset")
@click.option("--out", required=True, type=click.Path(path_type=Path), help="A folder for the two files.")
@prints_result
def export(dataset: str, out: Path) -> Result:
    """Write errata.csv, and errata.html with the pictures inside it."""
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.formats.release.errata import PAGE, TABLE
    from review.adjudication.errata import export_errata

    found = get_dataset(name=dataset)
    out.mkdir(parents=True, exist_ok=True)
    count, files = export_errata(dataset=found, out=out), [str(out / name) for name in (TABLE, PAGE)]
    return Result(
        {"dataset": dataset, "errata": count, "files": files},
        f"Wrote {counted(count, 'erratum', 'errata')} to {' and '.join(files)}.",
    )
