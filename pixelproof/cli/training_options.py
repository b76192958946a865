"""The options that `split`, `train` and `transfer` share. Their defaults and limits are lora's own."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from pixelproof.lora.design import Design
from pixelproof.lora.recipe import Recipe, Setup

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _group(*options: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _number(flag: str, default: float, help: str | None = None) -> Callable[[Any], Any]:
    return click.option(flag, default=default, show_default=True, help=help)


hold_out_options = _group(
    click.option(
        "--hold-out-worlds", type=click.IntRange(1), metavar="N", help="Test on N worlds, drawn by the seed."
    ),
    click.option(
        "--hold-out-profile",
        "hold_out_profiles",
        multiple=True,
        help="Test on this profile. Each one named gets a split.",
    ),
    click.option("--each-profile", is_flag=True, help="Leave out every profile in turn."),
    click.option("--test-experiment", help="Test on this experiment's worlds."),
    click.option("--train-experiment", help="Train on this experiment's worlds alone."),
    click.option(
        "--test-per-world", type=click.IntRange(1), metavar="N", help="The most test instances of a world."
    ),
)
example_options = _group(
    click.option(
        "--train-per-world",
        type=click.IntRange(1),
        metavar="N",
        help="The most training instances of a world.",
    ),
    _number("--validation", Design.validation, "The share of the training side that is kept for validation."),
    click.option(
        "--balance", is_flag=True, help="Reorder options, so that every position is right equally often."
    ),
    _number("--seed", Design.seed),
)
recipe_options = _group(
    _number("--rank", Recipe.rank),
    _number("--alpha", Recipe.alpha),
    _number("--dropout", Recipe.dropout),
    _number("--epochs", Recipe.epochs),
    _number("--learning-rate", Recipe.learning_rate),
    _number("--warmup", Recipe.warmup, "A share of the steps."),
    _number("--batch-size", Recipe.batch_size),
    _number("--accumulation", Recipe.accumulation, "Batches to a step, over all processes together."),
    click.option(
        "--image-splitting/--no-image-splitting",
        "split_images",
        default=True,
        help="Off: one small copy of an image, not tiles.",
    ),
    click.option("--processes", type=click.IntRange(1), metavar="N", help="Default: one for each GPU."),
    _number(
        "--checkpoint-steps", Setup.checkpoint_steps, "Steps between the checkpoints that a run resumes from."
    ),
)


def typed(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those that the user gave."""
    source = click.get_current_context().get_parameter_source
    return {name: value for name, value in options.items() if source(name) != ParameterSource.DEFAULT}
