"""WORLD, for the commands that use the catalogue. Each function here starts Django."""

from typing import TYPE_CHECKING

from pixelproof.cli.database import open_database
from pixelproof.engine.library import is_bundled
from pixelproof.engine.source import WorldSource

if TYPE_CHECKING:
    from pixelproof.apps.catalog.models import World, WorldVersion

DEFAULT_CAMPAIGN = "Added worlds"


def catalogued_source(slug: str) -> WorldSource | None:
    open_database()
    from pixelproof.apps.catalog.services.worlds import current_version, source_of, world_named

    world = world_named(slug=slug)
    return source_of(current_version(world)) if world else None


def history_of(source: WorldSource) -> "WorldVersion | None":
    """Where results are kept if WORLD was a catalogued id. A folder or a built-in id needs no database."""
    if source.folder:
        return None
    from pixelproof.apps.catalog.models import WorldVersion

    return WorldVersion.objects.get(world__slug=source.id, digest=source.digest)


def world_with(source: WorldSource) -> "World | None":
    """The world whose current version is this very source. A bundled one is catalogued first."""
    open_database()
    from pixelproof.apps.catalog.models import World
    from pixelproof.apps.catalog.services.library import sync_library, sync_teaching_examples

    matches = World.objects.filter(current__digest=source.digest).select_related("current").order_by("pk")
    if source.folder and is_bundled(source):
        sync_library()
        if not matches.exists():
            sync_teaching_examples()
    return matches.filter(slug=source.id).first() or matches.first()
