"""`pixelproof export`."""

from dataclasses import asdict
from pathlib import Path

import click

from pixelproof.apps.catalog.params import Export
from pixelproof.cli.declared import runs
from pixelproof.cli.output import Progress, Result, say


@click.command()
@runs(Export, "Exporting")
@click.option("--out", required=True, type=click.Path(path_type=Path), help="A new or empty folder.")
def export(params: Export, progress: Progress, *, out: Path) -> Result:
    """Write a dataset in a format that other tools load."""
    from pixelproof.apps.catalog.services.exporting import export_dataset

    exported = export_dataset(params, out=out, progress=progress)
    for warning in exported.warnings:
        say(f"Warning: {warning}")
    return Result(asdict(exported), exported.summary)
