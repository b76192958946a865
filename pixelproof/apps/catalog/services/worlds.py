"""Finds campaigns and worlds, and files a source under its world."""

from collections.abc import Collection
from itertools import count

from django.db import transaction

from pixelproof.apps.catalog.models import Campaign, World, WorldVersion
from pixelproof.apps.catalog.world_params import MAX_DIFFICULTY
from pixelproof.engine.library import bundled_world
from pixelproof.engine.source import WorldSource
from pixelproof.errors import InputError

LIBRARY = "Built-in library"
TEACHING = "Teaching examples"


def open_campaign(*, name: str) -> Campaign:
    """The campaign of this name, made where there is none."""
    check_campaign_name(name)
    return Campaign.objects.get_or_create(name=name)[0]


def check_campaign_name(name: str) -> None:
    if not name.strip() or name != name.strip() or len(name) > 200 or not name.isprintable():
        raise InputError("A campaign's name has 1 to 200 printable characters, with no space at either end.")


def get_campaign(*, name: str) -> Campaign:
    if name.isprintable() and (campaign := Campaign.objects.filter(name=name).first()):
        return campaign
    known = ", ".join(Campaign.objects.values_list("name", flat=True)[:20])
    raise InputError(f"There is no campaign named {name!r}." + (f" There are: {known}." if known else ""))


def world_named(*, slug: str) -> World | None:
    return World.objects.select_related("current").filter(slug=slug).first()


def source_of(version: WorldVersion) -> WorldSource:
    return WorldSource.from_files(version.world.slug, version.files)


def current_version(world: World) -> WorldVersion:
    assert world.current  # it is null only inside `store_version`
    world.current.world = world
    return world.current


def difficulty_for(source: WorldSource, asked: int | None) -> int | None:
    """The difficulty that scenes will have; None where the sampler chooses."""
    levels = source.settings.difficulties
    if asked is not None and levels and asked not in levels:
        raise InputError(f"{source.id} has no difficulty {asked}; it has {', '.join(map(str, levels))}.")
    if any(not 0 <= level <= MAX_DIFFICULTY for level in (*levels, asked or 0)):
        raise InputError(f"A difficulty must be from 0 to {MAX_DIFFICULTY}.")
    return source.settings.default_difficulty if asked is None else asked


def world_for(*, source: WorldSource, campaign: Campaign, spare: Collection[int] | None = ()) -> World:
    """The campaign's world that the source revises, or else an unsaved one with a free id.

    Authors choose ids without knowing of each other, so a taken id becomes `ID-2`, `ID-3` and so on.
    The worlds whose keys are in `spare` are never revised; with None, no world is.
    """
    taken = {world.slug: world for world in World.objects.filter(slug__startswith=source.id)}
    for number in count(1):
        slug = source.id if number == 1 else f"{source.id}-{number}"
        if slug not in taken:
            if campaign.name in (LIBRARY, TEACHING) or not bundled_world(slug):
                return World(slug=slug, campaign=campaign)
        elif spare is not None and taken[slug].campaign_id == campaign.pk and taken[slug].pk not in spare:
            return taken[slug]
    raise AssertionError


@transaction.atomic
def store_version(*, world: World, source: WorldSource) -> WorldVersion:
    """Makes the source the world's current version. One that differs only by its proof is the same version."""
    world.title = source.settings.title
    world.profile = (source.settings.profile or world.profile)[:200]
    world.activevision_task = (source.settings.activevision_task or "")[:200]
    world.save()
    world.current = world.versions.update_or_create(digest=source.digest, defaults={"files": source.files})[0]
    world.save(update_fields=["current"])
    return world.current
