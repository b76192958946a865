"""Catalogues the worlds that come with PixelProof. No world code runs here."""

from django.db import transaction

from pixelproof.apps.catalog.models import Campaign, World
from pixelproof.apps.catalog.services.worlds import (
    LIBRARY,
    TEACHING,
    current_version,
    open_campaign,
    store_version,
    world_for,
)
from pixelproof.engine.library import builtin_worlds, teaching_worlds
from pixelproof.engine.source import WorldSource


def sync_library() -> list[World]:
    """The built-in worlds, each with a new version if its source has changed."""
    return _sync(LIBRARY, builtin_worlds())


def sync_teaching_examples() -> list[World]:
    """The bundled worlds that have a fault made on purpose."""
    return _sync(TEACHING, teaching_worlds())


def _sync(name: str, sources: list[WorldSource]) -> list[World]:
    campaign = open_campaign(name=name)
    stored = {
        world.current.digest: world for world in campaign.worlds.select_related("current") if world.current
    }
    return [
        world if (world := stored.get(source.digest)) and _holds(world, source) else _store(source, campaign)
        for source in sources
    ]


def _holds(world: World, source: WorldSource) -> bool:
    """The digest alone would miss a new proof."""
    return bool(current_version(world).files == source.files)


@transaction.atomic
def _store(source: WorldSource, campaign: Campaign) -> World:
    Campaign.objects.select_for_update().get(pk=campaign.pk)  # two commands may start together
    world = world_for(source=source, campaign=campaign)
    store_version(world=world, source=source)
    return world
