"""`pixelproof export`."""

from dataclasses import asdict
from pathlib import Path

import click

from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result, progress_bar
from pixelproof.formats.writing import WRITERS


@click.command()
@click.argument("dataset")
@click.option("--format", required=True, type=click.Choice(list(WRITERS)), help="jsonl is the lossless one.")
@click.option("--out", required=True, type=click.Path(path_type=Path), help="A new or empty folder.")
@click.option(
    "--labels",
    type=click.Choice(["recorded", "final"]),
    default="recorded",
    show_default=True,
    help="final applies corrections and leaves unfit rows out. The sft formats always do.",
)
@prints_result
def export(*, dataset: str, format: str, out: Path, labels: str) -> Result:
    """Write a dataset in a format that other tools load."""
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.apps.catalog.services.exporting import export_dataset

    with progress_bar("Exporting") as progress:
        exported = export_dataset(
            dataset=get_dataset(name=dataset), format=format, out=out, progress=progress, labels=labels
        )
    for warning in exported.warnings:
        click.echo(f"Warning: {warning}", err=True)
    return Result(asdict(exported), exported.summary)
