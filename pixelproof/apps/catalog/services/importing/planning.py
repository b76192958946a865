"""What an import's parameters say about reading its source."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from django.conf import settings

from pixelproof.apps.catalog.params import Import
from pixelproof.errors import InputError
from pixelproof.formats.inference import Plan, open_plan
from pixelproof.formats.reading.settings import ReadSettings
from pixelproof.formats.recipes import Recipe, find_recipe
from pixelproof.formats.tables import column_key


def plan_of(
    params: Import, *, is_local: bool, limit: int | None = None, on_table: Callable[[], None] = lambda: None
) -> AbstractContextManager[Plan]:
    """`is_local` is for a command. An upload may name no file outside itself."""
    return open_plan(
        params.file,
        recipe=recipe_of(params, is_local=is_local),
        changes=changes_of(params),
        settings=settings_of(params, is_local=is_local),
        limit=limit,
        scratch=settings.HOME,
        on_table=on_table,
    )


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
