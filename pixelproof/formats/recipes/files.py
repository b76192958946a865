"""Recipes as TOML: the built-in ones, a user's files, and changes to single lines.

In a file, whatever stands outside `[[tables]]` holds for all of them.
"""

import json
import os
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import ValidationError

from pixelproof.errors import InputError
from pixelproof.formats.recipes.schema import FIELDS, IMAGE_FIELDS, KeyReading, Recipe
from pixelproof.formats.tables import column_key
from pixelproof.formats.tables.encoding import read_text

_BUILT_IN = Path(__file__).parent / "builtin"
_KEY_FIELDS = {"answer", *(reading.field for reading in KeyReading)}
_Said = dict[str, Any]


@cache
def built_in() -> dict[str, Recipe]:
    return {path.stem: parse_recipe(read_text(path)) for path in sorted(_BUILT_IN.glob("*.toml"))}


def listed() -> list[dict[str, str]]:
    return [{"name": name, "title": recipe.title} for name, recipe in built_in().items()]


def described(name: str) -> dict[str, str]:
    """A built-in recipe with its file's text, comments included."""
    if name not in built_in():
        raise InputError(f"There is no built-in recipe {name!r}. There are: {', '.join(built_in())}.")
    return {"name": name, "title": built_in()[name].title, "text": read_text(_BUILT_IN / f"{name}.toml")}


def find_recipe(said: str, *, may_be_a_path: bool = False) -> Recipe:
    """From a built-in recipe's name, from TOML, or from the path of a file."""
    if said in built_in():
        return built_in()[said]
    if may_be_a_path and (said.lower().endswith(".toml") or os.path.isfile(said)):  # noqa: PTH113 (never raises)
        return parse_recipe(read_text(Path(said)))
    return parse_recipe(said if "=" in said else described(said)["text"])


def parse_recipe(text: str) -> Recipe:
    try:
        said = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"The recipe is not valid TOML: {error}.") from None
    if not said:
        raise InputError("The recipe is empty.")
    return _validated(said)


def recipe_text(recipe: Recipe) -> str:
    said = recipe.model_dump(mode="json", exclude_defaults=True)
    tables = said.pop("tables", [{}])
    shared = _common(tables)
    differences = {"tables": [_without(table, shared) for table in tables]} if len(tables) > 1 else {}
    return tomlkit.dumps(said | shared | differences)


def changed(recipe: Recipe, changes: Mapping[str, str]) -> Recipe:
    """With each of these lines, such as `fields.answer` or `keys.values.1`, in place of its own."""
    if not changes:
        return recipe
    new: _Said = {}
    for dotted, value in changes.items():
        line: Any = _list_or_text(value) if not dotted.startswith(("fields.", "keys.values.")) else value
        for name in reversed(dotted.split(".", 2)):
            line = {name: line}
        new = _merged(new, line)
    said = recipe.model_dump(mode="json", exclude_defaults=True)
    header = {name: new.pop(name) for name in list(new) if name in Recipe.model_fields}
    fields = new.get("fields") if isinstance(new.get("fields"), dict) else {}
    tables = [_merged(_making_way(table, fields or {}), new) for table in said.pop("tables", [{}])]
    return _validated(_merged(said, header) | {"tables": tables})


def _making_way(table: _Said, fields: Mapping[str, str]) -> _Said:
    """Without what the table says of these fields, under any of their names."""
    replaced = set(fields)
    own = table.get("fields", {})
    if not replaced.isdisjoint(IMAGE_FIELDS):
        replaced.update(IMAGE_FIELDS)
        table.get("images", {}).pop("panels", None)
    if replaced & _KEY_FIELDS:
        replaced |= _KEY_FIELDS
    if "answer" in fields and column_key(fields["answer"]) != column_key(own.get("answer", "")):
        table.get("keys", {}).pop("written_as", None)  # it was said of another column
    for each in (own, *table.get("questions", ())):
        for name in replaced:
            each.pop(name, None)
    return table


def _list_or_text(value: str) -> object:
    try:
        return json.loads(value) if value.startswith("[") else value
    except ValueError:
        return value


def _validated(said: _Said) -> Recipe:
    shared = {name: said.pop(name) for name in list(said) if name not in Recipe.model_fields}
    tables = said.get("tables", [{}])
    if isinstance(tables, list):
        tables = [_merged(shared, table) if isinstance(table, dict) else table for table in tables]
    try:
        return Recipe.model_validate(said | {"tables": tables})
    except ValidationError as error:
        first = error.errors()[0]
        steps = [step for step in first["loc"] if isinstance(step, str)]
        name = ".".join(steps[1:] if steps[:1] == ["tables"] and steps[1:] else steps)
        if first["type"] == "extra_forbidden" and name in FIELDS:
            raise InputError(f"In a recipe, {name!r} belongs under [fields].") from None
        if first["type"] == "extra_forbidden":
            raise InputError(
                f"A recipe has no {name!r}. `pixelproof recipes show table` lists what one can say."
            ) from None
        raise InputError(f"The recipe's {name!r} is wrong. {first['msg']}.") from None


def _merged(below: _Said, above: _Said) -> _Said:
    both = [name for name in above if isinstance(above[name], dict) and isinstance(below.get(name), dict)]
    return below | above | {name: _merged(below[name], above[name]) for name in both}


def _common(tables: list[_Said]) -> _Said:
    shared = {}
    for name, value in tables[0].items():
        values = [table.get(name) for table in tables]
        if values.count(value) == len(values):
            shared[name] = value
        elif all(isinstance(each, dict) for each in values) and (inner := _common([t[name] for t in tables])):
            shared[name] = inner
    return shared


def _without(table: _Said, shared: _Said) -> _Said:
    return {
        name: _without(value, shared[name]) if name in shared else value
        for name, value in table.items()
        if name not in shared or value != shared[name]
    }
