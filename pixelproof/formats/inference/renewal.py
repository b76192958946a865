"""Keeps the recipe of a source's earlier version in step with its next one."""

from collections.abc import Collection
from contextlib import suppress
from itertools import islice

from pixelproof.errors import InputError
from pixelproof.formats.inference.fields import usual_columns
from pixelproof.formats.inference.planning import Plan
from pixelproof.formats.reading.choices import tidy
from pixelproof.formats.reading.columns import Origin
from pixelproof.formats.reading.keys import key_parts, option_named
from pixelproof.formats.reading.questions import QuestionTable
from pixelproof.formats.recipes import Recipe, TableRecipe

_SAMPLED = 50  # questions, whose keys are tried


def renewed(plan: Plan, known: Collection[str]) -> Recipe | None:
    """None where the plan's recipe needs no change. `known` are the keys of the earlier version's columns."""
    by_file = {each.table.name: _renewed(each, known) for each in plan.tables}
    if all(by_file[each.table.name] == each.recipe for each in plan.tables):
        return None
    return plan.recipe.with_files(by_file, rest=plan.recipe.tables[-1].files)


def _renewed(table: QuestionTable, known: Collection[str]) -> TableRecipe:
    """It takes a further column of options or images, and forgets a way of writing keys that none follows now."""
    recipe, new = table.recipe, set(table.names).difference(table.columns, known)
    for field in recipe.fields.keys() & {"options", "image"}:
        own = set(table.origins[0].get(field, Origin()).columns)
        if own and own < set(columns := usual_columns(field, own | new)):
            said = ",".join(table.names[column] for column in columns)
            recipe = recipe.replace(fields=recipe.fields | {field: said})
    if _has_other_keys(table):
        recipe = recipe.replace(keys=recipe.keys.replace(written_as=None))
    return recipe


def _has_other_keys(table: QuestionTable) -> bool:
    if not (reading := table.recipe.keys.written_as):
        return False
    named: list[str | None] = []
    with suppress(InputError):  # the import reports it
        for question in islice(table.questions(), _SAMPLED):
            options, _ = table.options(question, key := table.key(question))
            if options.texts and tidy(key):
                named += (option_named(part, options, reading) for part in key_parts(key, options))
    return bool(named) and not any(named)
