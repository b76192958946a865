"""`pixelproof evaluate`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pixelproof.apps.evaluations.params import Evaluate
from pixelproof.cli.catalogue import world_with
from pixelproof.cli.database import open_database
from pixelproof.cli.declared import takes, working
from pixelproof.cli.output import Result
from pixelproof.cli.predictions import no_image_text
from pixelproof.cli.world_options import find_world, trust_option
from pixelproof.errors import InputError

if TYPE_CHECKING:
    from pixelproof.apps.catalog.models import World
    from pixelproof.apps.evaluations.models import Evaluator


@click.command()
@takes(Evaluate)
@click.option(
    "--library", is_flag=True, help="In place of a dataset: five fixed instances of every built-in world."
)
@click.option("--model", required=True, help="An evaluator's name, or a model's name, hub id or folder.")
@click.option("--name", help="The evaluator's name, where one model is run with several settings.")
@click.option(
    "--base-url", help="An OpenAI-compatible endpoint. By default OPENAI_BASE_URL, or else OpenAI's own."
)
@click.option("--api-key-env", metavar="VAR", help="The environment variable that holds the endpoint's key.")
@click.option("--local", is_flag=True, help="Load a Hugging Face model in this process.")
@click.option("--adapter", type=click.Path(path_type=Path), help="A PEFT adapter for the local model.")
@click.option("--no-image-splitting", is_flag=True, help="Show the local model one small copy, not tiles.")
@click.option(
    "--prompt",
    type=click.Choice(["json", "short"]),
    help="json, the default, asks for an answer, a confidence and a rationale. short asks for the "
    "answer alone, as small models need.",
)
@click.option("--temperature", type=float, help="By default 0. A model that refuses 0 is asked without one.")
@click.option("--reasoning-effort", help="Such as low or high.")
@click.option(
    "--max-tokens",
    type=int,
    help="The longest reply. Raise it, and replies that were cut off are asked for again.",
)
@click.option(
    "--no-image",
    is_flag=True,
    help="Send no images, and report by task how well the model does without them.",
)
@click.option(
    "--tier",
    type=click.Choice(["frontier", "open-weight"]),
    help="The oldest frontier models take the free seats on the hard rule's panel.",
)
@click.option("--input-price", type=float, help="US dollars for a million input tokens.")
@click.option("--output-price", type=float, help="US dollars for a million output tokens.")
@click.option("--concurrency", type=int, help="Calls at a time. Default: 4.")
@click.option("--timeout", type=float, help="Seconds for one call. Default: 300.")
@click.option("--dry-run", is_flag=True, help="Count the calls, and make none.")
@trust_option
def evaluate(given: dict[str, Any], *, library: bool, dry_run: bool, trust: bool, **model: Any) -> Result:
    """Ask a model about a dataset, or about worlds. Run it again to resume: no reply is paid for twice."""
    open_database()
    from pixelproof.apps.catalog.services.library import sync_library
    from pixelproof.apps.evaluations.services import work

    evaluator = _evaluator(**model)
    worlds = [*(sync_library() if library else ()), *map(_world, given.get("worlds", ()))]
    params = Evaluate.of(given | {"evaluators": [evaluator.name], "worlds": [each.slug for each in worlds]})
    if dry_run:
        (counted,) = work.count_calls(params, [evaluator])
        return Result(counted.as_json(), str(counted))
    with working(params, "Evaluating") as progress:
        done = work.evaluate(params, [evaluator], progress=progress, trust=trust)
    (result,) = done.evaluations
    data, lines = result.as_json(), [str(result)]
    if not params.dataset:
        versions = work.versions_of(params)
        statuses = [{"world": each.world.slug, "status": done.hardness[each.pk].status} for each in versions]
        data |= {"worlds": statuses, "problems": done.problems}
        lines.append(str(done))
    if evaluator.no_image:
        from pixelproof.apps.catalog.services.datasets import get_dataset
        from pixelproof.apps.evaluations.services.report import no_image_rows, row_as_json
        from pixelproof.apps.evaluations.services.worlds import fixed_dataset

        dataset = get_dataset(name=params.dataset) if params.dataset else fixed_dataset()
        rows = no_image_rows(dataset=dataset, evaluator=evaluator)
        data["tasks"] = list(map(row_as_json, rows))
        lines += no_image_text(rows)
    return Result(data, "\n".join(lines), 0 if result.got_through and not done.problems else 1)


def _world(name: str) -> "World":
    if world := world_with(find_world(name)):
        return world
    raise InputError(f"{name} is not in the catalogue as it stands. Add it with `pixelproof worlds add`.")


def _evaluator(
    *,
    model: str,
    name: str | None,
    local: bool,
    adapter: Path | None,
    no_image_splitting: bool,
    no_image: bool,
    **given: Any,
) -> "Evaluator":
    """Only what was typed overrides a registered evaluator, and only for this run."""
    from pixelproof.apps.evaluations.services.evaluators import evaluator_with, without_images

    given |= {
        "model": model if name else None,
        "provider": "local" if local or adapter else None,
        "adapter": adapter and str(adapter.resolve()),
        "split_images": False if no_image_splitting else None,
    }
    if given["provider"] and Path(model).is_dir():  # a worker has another working folder
        given["model"] = str(Path(model).resolve())
    settings = {field: value for field, value in given.items() if value is not None}
    # Whoever set this for the SDK does not expect their images to go to OpenAI.
    defaults = {} if "provider" in settings else {"base_url": os.environ.get("OPENAI_BASE_URL", "")}
    if no_image and not name:
        return without_images(name=model, settings=settings, defaults=defaults)
    settings |= {"no_image": True} if no_image else {}
    return evaluator_with(name=name or model, settings=settings, defaults=defaults)
