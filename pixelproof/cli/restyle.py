"""`pixelproof restyle`."""

import os
from pathlib import Path
from typing import Any

import click

from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result, progress_bar
from pixelproof.errors import InputError
from pixelproof.formats.style_prompts import read_prompts

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("dataset")
@click.option("--into", default="", help="The dataset that takes the results. Default: DATASET-restyled.")
@click.option("--task", "tasks", multiple=True, help="Only this world or task.")
@click.option("--id", "ids", multiple=True, help="Only this instance.")
@click.option("--from", "folder", type=_PATH, help="A folder or zip of images restyled elsewhere.")
@click.option("--model", help="Or an image-edit model, by the endpoint's name for it.")
@click.option("--base-url", help="An OpenAI-compatible endpoint. Default: OpenAI's own.")
@click.option("--api-key-env", metavar="VAR", help="The environment variable that holds the endpoint's key.")
@click.option("--prompts", type=_PATH, help='A TOML file of task = "prompt" lines.')
@click.option(
    "--prompt", help="For every task that the file does not name, in place of the built-in prompts."
)
@click.option("--size", help="Such as 1024x1024.")
@click.option("--quality", help="Such as low or high.")
@click.option("--take", type=int, help="Another number than before pays for new images. Default: 1.")
@click.option("--image-price", type=float, help="US dollars for an image.")
@click.option("--input-price", type=float, help="US dollars for a million input tokens.")
@click.option("--output-price", type=float, help="US dollars for a million output tokens.")
@click.option("--concurrency", type=int, help="Calls at a time. Default: 4.")
@click.option("--timeout", type=float, help="Seconds for one call. Default: 300.")
@click.option("--cost-cap", type=float, help="The most US dollars that this run may spend.")
@click.option("--dry-run", is_flag=True, help="Count the calls or check the files, and store nothing.")
@prints_result
def restyle(
    *,
    dataset: str,
    into: str,
    tasks: tuple[str, ...],
    ids: tuple[str, ...],
    folder: Path | None,
    dry_run: bool,
    **options: Any,
) -> Result:
    """Give drawings a photographic look. Run it again to resume: no image is paid for twice."""
    given = [f"--{name.replace('_', '-')}" for name, value in options.items() if value is not None]
    if folder and given:
        raise InputError(f"--from calls no model, so it does not go with {', '.join(given)}.")
    if not folder and not options["model"]:
        raise InputError("Name an image-edit model with --model, or a folder of images with --from.")
    open_database()
    from pixelproof.apps.restyling import restyling
    from pixelproof.apps.restyling.drafts import Scope
    from pixelproof.apps.restyling.folders import restyle_from_folder
    from pixelproof.apps.restyling.queueing import order_of

    scope = Scope(dataset, into, tasks, ids)
    with progress_bar("Restyling") as progress:
        if folder:
            done = restyle_from_folder(scope=scope, path=folder, dry_run=dry_run, progress=progress)
        else:
            options["prompts"] = options["prompts"] and read_prompts(options["prompts"])
            # Whoever set this for the SDK does not expect their images to go to OpenAI.
            options["base_url"] = options["base_url"] or os.environ.get("OPENAI_BASE_URL")
            order = order_of(**vars(scope), **options)
            done = (
                restyling.dry_run(order=order)
                if dry_run
                else restyling.restyle(order=order, progress=progress)
            )
    return Result(done.as_json(), str(done), 0 if done.got_through else 1)
