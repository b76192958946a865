"""`pixelproof import`."""

from pathlib import Path

import click

from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result, progress_bar
from pixelproof.formats.reading.columns import parse_mapping
from pixelproof.formats.records import Terms


@click.command("import")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--name", required=True, metavar="DATASET", help="The dataset to make or add to.")
@click.option(
    "--map",
    "pairs",
    multiple=True,
    metavar="FIELD=COLUMN",
    help="Where a field is: a column, or a template such as image=images/{id}.png. Repeatable.",
)
@click.option("--licence", "--license", "licence", default="", help="The licence, in place of the source's.")
@click.option("--credit", default="", help="Who made the data, in place of the source's credit.")
@click.option("--not-for-training", is_flag=True, help="Bar the dataset from training exports.")
@click.option("--dry-run", is_flag=True, help="Check every row and store nothing.")
@prints_result
def import_(
    *,
    path: Path,
    name: str,
    pairs: tuple[str, ...],
    licence: str,
    credit: str,
    not_for_training: bool,
    dry_run: bool,
) -> Result:
    """Import a benchmark from a file, a folder or a zip."""
    mapping = parse_mapping(pairs)
    open_database()
    from pixelproof.apps.catalog.services.importing import import_dataset

    with progress_bar("Importing") as progress:
        terms = Terms(licence, credit, not_for_training)
        report = import_dataset(
            path=path, name=name, mapping=mapping, terms=terms, dry_run=dry_run, progress=progress
        )
    for problem in report.problems:
        click.echo(f"{'Error' if problem.blocking else 'Warning'}: {problem}", err=True)
    return Result(report.as_json(), report.summary, exit_code=2 if report.blocked else 0)
