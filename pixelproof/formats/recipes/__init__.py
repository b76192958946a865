"""A recipe says all of how a source is read. It is data, and runs no code."""

from pixelproof.formats.recipes.files import (
    built_in,
    changed,
    described,
    find_recipe,
    listed,
    parse_recipe,
    recipe_text,
)
from pixelproof.formats.recipes.schema import FIELDS, KeyReading, Keys, Recipe, TableRecipe

__all__ = [
    "FIELDS",
    "KeyReading",
    "Keys",
    "Recipe",
    "TableRecipe",
    "built_in",
    "changed",
    "described",
    "find_recipe",
    "listed",
    "parse_recipe",
    "recipe_text",
]
