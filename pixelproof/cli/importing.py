"""`pixelproof import`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pixelproof.apps.catalog.params import Import
from pixelproof.cli.declared import runs
from pixelproof.cli.output import Result, asking, say
from pixelproof.errors import InputError

if TYPE_CHECKING:
    from pixelproof.formats.inference import Doubt


@click.command("import")
@runs(Import, "Importing")
@click.option(
    "--save-recipe",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write the recipe that was used, to edit it or to pass it on.",
)
@click.option("--license", "license_", default="", hidden=True)
def import_(
    params: Import, progress: Callable[[int, int], None], *, save_recipe: Path | None, license_: str
) -> Result:
    """Import a benchmark from a file, a folder or a zip."""
    from pixelproof.apps.catalog.services.importing import import_dataset

    if save_recipe:
        _check_free(save_recipe)
    params = params.but(licence=params.licence or license_)
    report = import_dataset(params, progress, is_local=True)
    while report.doubts and _may_ask():
        params = params.but(set={**params.set, **_ask(report.doubts[0])})
        report = import_dataset(params, progress, is_local=True)
    if save_recipe:
        save_recipe.write_text(report.recipe_text, encoding="utf-8")
    for cause in report.causes:
        say("\n".join(cause.lines()))
    return Result(report.as_json(), report.text, exit_code=2 if report.blocked else 0)


def _check_free(path: Path) -> None:
    """Before the import, which cannot be taken back. Only a recipe may be written over."""
    if not path.parent.is_dir():
        raise InputError(f"There is no folder at {path.parent}.")
    if path.exists() and path.suffix.lower() != ".toml":
        raise InputError(f"{path} is there already, and is no recipe. Choose another name, ending in .toml.")


def _may_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty() and not click.get_current_context().params["as_json"]


def _ask(doubt: "Doubt") -> dict[str, str]:
    say(f"{doubt.file}, row {doubt.row}: {doubt.question}")
    for number, choice in enumerate(doubt.choices, 1):
        say(f"  {number}. {choice.reading}: {choice.result} ({choice.option})")
    with asking():
        number = click.prompt("Which is it", type=click.IntRange(1, len(doubt.choices)), err=True)
    name, _, value = doubt.choices[number - 1].line.partition("=")
    return {name: value}
