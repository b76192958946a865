"""`pixelproof import`."""

from pathlib import Path

import click

from pixelproof.answers.metrics import Metric
from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result, progress_bar
from pixelproof.formats.reading.columns import parse_mapping
from pixelproof.formats.reading.settings import FAULTY, ReadSettings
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
@click.option("--split", default="", metavar="NAME", help="Read only this split, such as validation.")
@click.option(
    "--image-root", type=click.Path(path_type=Path), metavar="DIR", help="The folder that holds the images."
)
@click.option("--encoding", default="", metavar="NAME", help="The text's encoding, such as cp1251.")
@click.option(
    "--faulty",
    type=click.Choice(FAULTY),
    help="Store defective rows for a ruling, or leave them out. Without this, they block the import.",
)
@click.option(
    "--metric",
    type=click.Choice([metric.value for metric in Metric]),
    help="What an answer earns. It ranks models and rewards them.",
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
    split: str,
    image_root: Path | None,
    encoding: str,
    faulty: str | None,
    metric: str | None,
    licence: str,
    credit: str,
    not_for_training: bool,
    dry_run: bool,
) -> Result:
    """Import a benchmark from a file, a folder or a zip."""
    mapping = parse_mapping(pairs)
    reading = ReadSettings(split=split, encoding=encoding, faulty=faulty or "", image_root=image_root)
    open_database()
    from pixelproof.apps.catalog.services.importing import import_dataset

    with progress_bar("Importing") as progress:
        terms = Terms(licence, credit, not_for_training)
        report = import_dataset(
            path=path,
            name=name,
            mapping=mapping,
            terms=terms,
            dry_run=dry_run,
            progress=progress,
            reading=reading,
            metric=metric or "",
        )
    for cause in report.causes:
        click.echo("\n".join(cause.lines()), err=True)
    return Result(report.as_json(), report.summary, exit_code=2 if report.blocked else 0)
