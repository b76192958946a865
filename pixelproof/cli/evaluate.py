"""`pixelproof evaluate`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pixelproof.cli.catalogue import world_with
from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result, progress_bar
from pixelproof.cli.predictions import no_image_text, scoring_option
from pixelproof.cli.world_options import find_world, trust_option
from pixelproof.errors import InputError

if TYPE_CHECKING:
    from pixelproof.apps.catalog.models import World
    from pixelproof.apps.evaluations.models import Evaluator
    from pixelproof.apps.evaluations.services.queueing import EvaluationOrder


@click.command()
@click.argument("dataset", required=False)
@click.option("--five", is_flag=True, help="Only five instances of each world or task in the dataset.")
@click.option(
    "--world", "worlds", multiple=True, help="In place of a dataset: a world's five fixed instances."
)
@click.option("--campaign", help="The same for every world of a campaign.")
@click.option("--library", is_flag=True, help="The same for every built-in world.")
@click.option("--model", required=True, help="An evaluator's name, or a model's name, hub id or folder.")
@click.option("--name", help="The evaluator's name, where one model is run with several settings.")
@click.option("--base-url", help="An OpenAI-compatible endpoint. Default: OpenAI's own.")
@click.option("--api-key-env", metavar="VAR", help="The environment variable that holds the endpoint's key.")
@click.option("--local", is_flag=True, help="Load a Hugging Face model in this process.")
@click.option("--adapter", type=click.Path(path_type=Path), help="A PEFT adapter for the local model.")
@click.option("--no-image-splitting", is_flag=True, help="Show the local model one small copy, not tiles.")
@click.option(
    "--prompt", type=click.Choice(["json", "short"]), help="Default: json. Small models need short."
)
@click.option("--temperature", type=float, help="Default: 0, or none for a model that refuses 0.")
@click.option("--reasoning-effort", help="Such as low or high.")
@click.option("--max-tokens", type=int, help="The longest reply. Raise it to ask again where it cut one off.")
@click.option("--no-image", is_flag=True, help="Send the words alone, and report by task how far they get.")
@scoring_option
@click.option("--tier", type=click.Choice(["frontier", "open-weight"]))
@click.option("--input-price", type=float, help="US dollars for a million input tokens.")
@click.option("--output-price", type=float, help="US dollars for a million output tokens.")
@click.option("--concurrency", type=int, help="Calls at a time. Default: 4.")
@click.option("--timeout", type=float, help="Seconds for one call. Default: 300.")
@click.option("--cost-cap", type=float, help="The most US dollars that this run may spend.")
@click.option("--dry-run", is_flag=True, help="Count the calls, and make none.")
@trust_option
@prints_result
def evaluate(
    *,
    dataset: str | None,
    five: bool,
    worlds: tuple[str, ...],
    campaign: str | None,
    library: bool,
    cost_cap: float | None,
    dry_run: bool,
    trust: bool,
    scoring: str,
    **options: Any,
) -> Result:
    """Ask a model about a dataset, or about worlds. Run it again to resume: no reply is paid for twice."""
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.apps.catalog.services.library import sync_library
    from pixelproof.apps.catalog.services.worlds import get_campaign
    from pixelproof.apps.evaluations.services.queueing import EvaluationOrder

    order = EvaluationOrder(
        [_evaluator(**options)],
        dataset=None if dataset is None else get_dataset(name=dataset),
        five=five,
        campaign=None if campaign is None else get_campaign(name=campaign),
        worlds=[*(sync_library() if library else ()), *map(_world, worlds)],
        cost_cap=cost_cap,
        scoring=scoring,
    )
    if dry_run:
        (counted,) = order.dry_run()
        return Result(counted.as_json(), str(counted))
    result = _run(order, trust=trust)
    return _with_tasks(result, order) if order.evaluators[0].no_image else result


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


def _run(order: "EvaluationOrder", *, trust: bool) -> Result:
    from pixelproof.apps.evaluations.services import evaluation
    from pixelproof.apps.evaluations.services.worlds import evaluate_worlds

    with progress_bar("Evaluating") as progress:
        common: dict[str, Any] = {
            "evaluators": order.evaluators,
            "cost_cap": order.cost_cap,
            "progress": progress,
            "scoring": order.scoring,
        }
        if order.dataset:
            items = evaluation.choose(dataset=order.dataset, five=order.five)
            (result,) = evaluation.evaluate_each(dataset=order.dataset, items=items, **common)
            return Result(result.as_json(), str(result), 0 if result.got_through else 1)
        versions = order.versions()
        done = evaluate_worlds(versions=versions, trust=trust, **common)
    (result,) = done.evaluations
    statuses = [{"world": each.world.slug, "status": done.hardness[each.pk].status} for each in versions]
    return Result(
        result.as_json() | {"worlds": statuses, "problems": done.problems},
        f"{result}\n{done}",
        0 if result.got_through and not done.problems else 1,
    )


def _with_tasks(result: Result, order: "EvaluationOrder") -> Result:
    from pixelproof.apps.evaluations.services.report import no_image_rows, row_as_json
    from pixelproof.apps.evaluations.services.worlds import fixed_dataset

    rows = no_image_rows(dataset=order.dataset or fixed_dataset(), evaluator=order.evaluators[0])
    assert isinstance(result.data, dict)
    data = result.data | {"tasks": list(map(row_as_json, rows))}
    return Result(data, "\n".join([result.text, *no_image_text(rows)]), result.exit_code)
