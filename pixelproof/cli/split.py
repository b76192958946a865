"""`pixelproof split`"""

from pathlib import Path
from typing import Any

import click

from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result, progress_bar
from pixelproof.cli.training_options import example_options, hold_out_options, typed
from pixelproof.lora.design import Design


@click.command()
@click.argument("dataset")
@click.option("--out", type=click.Path(path_type=Path), required=True, help="A new or empty folder.")
@hold_out_options
@click.option("--splits", "repeats", default=1, show_default=True, help="Each has its own seed and folder.")
@example_options
@prints_result
def split(*, dataset: str, out: Path, **options: Any) -> Result:
    """Write DATASET as train.jsonl, validation.jsonl and test.jsonl, with no world or image on both sides."""
    design = Design(**typed(options))
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.apps.finetunes.services.splits import describe, export_splits

    with progress_bar("Writing") as progress:
        made = export_splits(dataset=get_dataset(name=dataset), design=design, out=out, progress=progress)
    return Result({"dataset": dataset, "splits": made}, "\n".join(map(describe, made)))
