"""`pixelproof import`."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pixelproof.apps.catalog.params import Import
from pixelproof.cli.declared import runs
from pixelproof.cli.output import Result, asking, say
from pixelproof.errors import InputError

if TYPE_CHECKING:
    from pixelproof.apps.catalog.services.importing.changes import Changes
    from pixelproof.formats.inference import Doubt


@click.command("import")
@runs(Import, "Importing")
@click.option(
    "--save-recipe",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write the recipe that was used, to edit it or to pass it on.",
)
@click.option("--yes", is_flag=True, help="At a terminal, update without asking first.")
@click.option("--license", "license_", default="", hidden=True)
def import_(
    params: Import,
    progress: Callable[[int, int], None],
    *,
    save_recipe: Path | None,
    yes: bool,
    license_: str,
) -> Result:
    """Import a benchmark, or its next version, from a file, a folder or a zip."""
    from pixelproof.apps.catalog.services.importing import import_dataset

    if save_recipe:
        _check_free(save_recipe)
    params = params.but(licence=params.licence or license_)
    confirm = partial(_confirm, params.name, asks=_may_ask() and not yes)
    run = partial(import_dataset, progress=progress, is_local=True, confirm=confirm)
    report = run(params)
    while report.doubts and _may_ask():
        params = params.but(set={**params.set, **_ask(report.doubts[0])})
        report = run(params)
    if save_recipe:
        save_recipe.write_text(report.recipe_text, encoding="utf-8")
    if report.changes and params.dry_run:
        _show(report.changes)
    for cause in report.causes:
        say("\n".join(cause.lines()))
    return Result(report.as_json(), report.text, exit_code=2 if report.blocked else 0)


def _show(changes: "Changes") -> None:
    for line in changes.lines():
        say(line)


def _confirm(name: str, changes: "Changes", *, asks: bool) -> None:
    _show(changes)
    if asks and changes.version != changes.earlier_version:
        say(changes.summary(name, dry_run=True))
        with asking():
            click.confirm("Update it?", abort=True, err=True)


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
