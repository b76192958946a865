"""`pixelproof train`"""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result, progress_bar
from pixelproof.cli.training_options import example_options, recipe_options, typed
from pixelproof.lora.design import Design
from pixelproof.lora.recipe import Recipe, Setup, part


@click.command()
@click.argument("name")
@click.option("--model", help="The base model's hub id or folder.")
@click.option("--data", type=click.Path(path_type=Path), help="A folder from `split`, or an sft export.")
@click.option("--dataset", help="In place of a folder: all of a dataset.")
@click.option(
    "--out", type=click.Path(path_type=Path), help="Also write the adapter to this new or empty folder."
)
@example_options
@recipe_options
@prints_result
def train(*, name: str, out: Path | None, **options: Any) -> Result:
    """Train a LoRA adapter, which becomes the evaluator NAME. Run it again, or with NAME alone, to resume."""
    given = typed(options)
    setup, recipe, design = (
        Setup(**part(Setup, given)),
        Recipe(**part(Recipe, given)),
        Design(**part(Design, given)),
    )
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.apps.catalog.services.exporting import new_folder
    from pixelproof.apps.evaluations.services.adapters import fetch_folder
    from pixelproof.apps.finetunes.models import Finetune
    from pixelproof.apps.finetunes.serializers import FinetuneSerializer
    from pixelproof.apps.finetunes.services import finetunes, training, work

    with ExitStack() as stack:
        if out:
            stack.enter_context(new_folder(out))
        if given.keys() - part(Setup, given).keys():
            dataset = get_dataset(name=given["dataset"]) if "dataset" in given else None
            finetune = finetunes.open_finetune(
                name=name,
                model=given.get("model", ""),
                recipe=recipe,
                design=design,
                dataset=dataset,
                folder=given.get("data"),
            )
        else:
            finetune = work.find(Finetune, name=name)
        training.train(finetune=finetune, setup=setup, progress=stack.enter_context(progress_bar("Training")))
        if out:
            fetch_folder(name=finetune.adapter, into=out)
    text = finetunes.describe(finetune) + (f"\nThe adapter is in {out}." if out else "")
    return Result(FinetuneSerializer(finetune).data, text)
