"""What an import's parameters say about reading its source."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from django.conf import settings

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.params import Import
from pixelproof.apps.catalog.services.kept_tables import reading_of
from pixelproof.errors import InputError
from pixelproof.formats.inference import Plan, open_plan
from pixelproof.formats.inference.renewal import renewed
from pixelproof.formats.reading.settings import ReadSettings
from pixelproof.formats.recipes import Recipe, find_recipe, parse_recipe
from pixelproof.formats.tables import column_key


@contextmanager
def plan_of(
    params: Import, *, is_local: bool, limit: int | None = None, on_table: Callable[[], None] = lambda: None
) -> Iterator[Plan]:
    """`is_local` is for a command. An upload may name no file outside itself.

    Unless a recipe is named, an update is read by its dataset's, where that still fits.
    """
    opened = partial(
        open_plan,
        params.file,
        changes=changes_of(params),
        settings=settings_of(params, is_local=is_local),
        limit=limit,
        scratch=settings.HOME,
        on_table=on_table,
    )
    named, dataset = recipe_of(params, is_local=is_local), Dataset.objects.filter(name=params.name).first()
    if params.update and not named and dataset and dataset.recipe:
        own = parse_recipe(dataset.recipe)
        with ExitStack() as stack:
            try:
                plan = stack.enter_context(opened(recipe=own))
                if _still_fits(own, plan) and (recipe := renewed(plan, _columns_of(dataset))):
                    stack.close()
                    plan = stack.enter_context(opened(recipe=recipe))
            except InputError:  # it is for other files
                plan = None
            if plan and _still_fits(own, plan):
                yield replace(plan, is_inherited=True)
                return
    with opened(recipe=named) as plan:
        yield plan


def _still_fits(recipe: Recipe, plan: Plan) -> bool:
    """Where it reads some files in a way of their own, it knows them by name, and would misread them under another."""
    particular = {name for table in recipe.tables[:-1] for name in table.files}
    has_them = particular <= {table.name for table in plan.sources}
    return has_them and not any(each.blocking and each.row is None for each in plan.problems)


def _columns_of(dataset: Dataset) -> set[str]:
    readings = map(reading_of, dataset.kept_tables.defer("files"))
    return {key for reading in readings for key, _ in reading.scan.columns}


def recipe_of(params: Import, *, is_local: bool) -> Recipe | None:
    return find_recipe(params.recipe.strip(), may_be_a_path=is_local) if params.recipe.strip() else None


def changes_of(params: Import) -> dict[str, str]:
    mapped = {f"fields.{column_key(field)}": said for field, said in params.map.items()}
    if len(mapped) < len(params.map):
        raise InputError("A field is mapped twice.")
    mapped |= {"keys.unlabelled": "true"} if params.unlabelled else {}
    return mapped | dict(params.set) | ({"metric": params.metric} if params.metric else {})


def settings_of(params: Import, *, is_local: bool) -> ReadSettings:
    return ReadSettings(
        split=params.split,
        encoding=params.encoding,
        faulty=params.faulty,
        image_folder="" if is_local else params.image_root,
        image_root=Path(params.image_root) if is_local and params.image_root else None,
        look_beside=is_local,
    )
