"""`pixelproof recipes`."""

import click

from pixelproof.cli.output import Result, prints_result
from pixelproof.formats.recipes import described, listed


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
@prints_result
def show(*, name: str) -> Result:
    """Print a built-in recipe as TOML, which you can save, edit and give to `import --recipe`."""
    recipe = described(name)
    return Result(recipe, recipe["text"].rstrip())
