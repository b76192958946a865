"""`pixelproof recipes`."""

import click

from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result
from pixelproof.errors import InputError
from pixelproof.formats.recipes import described, listed, parse_recipe


@click.group()
def recipes() -> None:
    """The built-in recipes, each of which says how one benchmark is read."""


@recipes.command("list")
@prints_result
def list_() -> Result:
    """List the built-in recipes."""
    found = listed()
    width = max(len(each["name"]) for each in found)
    return Result({"recipes": found}, "\n".join(f"{each['name']:{width}}  {each['title']}" for each in found))


@recipes.command()
@click.argument("name")
@click.option("--dataset", is_flag=True, help="NAME is a dataset: print the recipe by which it was imported.")
@prints_result
def show(*, name: str, dataset: bool) -> Result:
    """Print a recipe as TOML, which you can save, edit and give to `import --recipe`."""
    recipe = _of_dataset(name) if dataset else described(name)
    return Result(recipe, recipe["text"].rstrip())


def _of_dataset(name: str) -> dict[str, str]:
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset

    if not (text := get_dataset(name=name).recipe):
        raise InputError(f"{name!r} has no recipe: it was generated, or imported by an earlier release.")
    recipe = parse_recipe(text)
    return {"name": recipe.name, "title": recipe.title, "text": text}
