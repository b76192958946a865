"""The one way in for a world from outside: it must pass the checks and repeat no other."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Literal

from django.db import transaction

from pixelproof.apps.catalog.models import Campaign, World, WorldVersion
from pixelproof.apps.catalog.services import fingerprints
from pixelproof.apps.catalog.services.checks import record_verification
from pixelproof.apps.catalog.services.gallery import fill_gallery
from pixelproof.apps.catalog.services.worlds import (
    LIBRARY,
    TEACHING,
    check_campaign_name,
    difficulty_for,
    store_version,
    world_for,
)
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.engine.source import WorldSource
from pixelproof.engine.verify import Verification, verify
from pixelproof.errors import InputError


@dataclass(frozen=True)
class Admission:
    status: Literal["added", "revised", "unchanged", "failed", "duplicate"]
    world: World | None = None  # None where it was refused
    reason: str = ""  # why it was refused
    duplicate_of: World | None = None
    verification: Verification | None = None  # None where this very source was already catalogued

    @property
    def accepted(self) -> bool:
        return self.world is not None


def admit(
    *,
    source: WorldSource,
    campaign: Campaign,
    revise: bool = False,
    spare: Collection[int] = (),
    allow_duplicate: bool = False,
    seed: int | None = None,
    trust: bool = False,
    on_store: Callable[[WorldVersion, Verification], None] = lambda version, verification: None,
    progress: Progress = no_progress,
) -> Admission:
    """Verifies the source and catalogues it. Nothing is stored about a world that is refused.

    With `revise`, it becomes the new version of the campaign's world of the same id, unless that world's key
    is in `spare`. Otherwise it is a new world, whose id gets a suffix if it is taken.

    `on_store` runs in the transaction that stores the world, so that no crash can part it from the caller's record.
    """
    check_open(campaign_name=campaign.name)
    difficulty_for(source, None)

    def place() -> World:
        return world_for(source=source, campaign=campaign, spare=spare if revise else None)

    world = place()
    if world.current and world.current.files == source.files:
        return Admission("unchanged", world)
    if world.current and world.current.digest == source.digest:
        allow_duplicate = True  # only the proof is new, and the rest has been let in before
    copies = WorldVersion.objects.filter(digest=source.digest).exclude(world__slug=world.slug)
    if not allow_duplicate and (copy := copies.select_related("world__campaign").order_by("pk").first()):
        return _duplicate(copy.world, "source", None)

    verification = verify(source, seed=seed, trust=trust, progress=progress)
    if not verification.passed:
        return Admission("failed", reason=_failed_checks(verification), verification=verification)
    if not allow_duplicate:
        fingerprints.fingerprint_bundled_worlds(progress=progress)
    with transaction.atomic():
        # One lock for the whole catalogue, or two like worlds that arrive together would both get in.
        Campaign.objects.select_for_update(no_key=True).earliest("pk")
        world = place()
        repeat = fingerprints.find_repeat(fingerprint=verification.fingerprint, apart_from=world)
        if repeat and not allow_duplicate:
            return _duplicate(repeat.version.world, repeat.kind, verification)
        admission = Admission("revised" if world.pk else "added", world, verification=verification)
        version = store_version(world=world, source=source)
        record_verification(version=version, verification=verification)
        on_store(version, verification)
    fill_gallery(version=version, trust=trust)
    return admission


def check_open(*, campaign_name: str) -> None:
    check_campaign_name(campaign_name)
    if campaign_name in (LIBRARY, TEACHING):
        raise InputError(f"{campaign_name} holds only the worlds that come with PixelProof.")


def _duplicate(original: World, shared: str, verification: Verification | None) -> Admission:
    reason = f"It has the same {shared} as {original}, in the campaign {original.campaign}."
    return Admission("duplicate", reason=reason, duplicate_of=original, verification=verification)


def _failed_checks(verification: Verification) -> str:
    checks = verification.checks
    blocking = [c for c in checks if c.status == "fail"] or [c for c in checks if c.status == "not_run"]
    return "\n".join(f"{check.name}: {check.detail}" for check in blocking)
