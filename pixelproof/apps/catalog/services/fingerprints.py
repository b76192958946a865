"""Finds the catalogued world that another repeats."""

import hashlib
from contextlib import suppress

from django.db import transaction

from pixelproof.apps.catalog.models import Fingerprint, World, WorldVersion
from pixelproof.apps.catalog.services.worlds import LIBRARY, TEACHING, current_version, source_of
from pixelproof.apps.jobs.registry import Progress
from pixelproof.engine import fingerprint as engine
from pixelproof.engine.results import WorldError


@transaction.atomic
def store_fingerprint(*, version: WorldVersion, fingerprint: engine.Fingerprint) -> None:
    version.fingerprints.all().delete()
    rows = [Fingerprint(version=version, kind=kind, code=code) for code, kind in _codes(fingerprint).items()]
    Fingerprint.objects.bulk_create(rows)


def find_repeat(*, fingerprint: engine.Fingerprint, apart_from: World) -> Fingerprint | None:
    """A question, or failing that an image, that any version of another world has too."""
    shared = Fingerprint.objects.filter(code__in=_codes(fingerprint))
    others = shared.exclude(version__world__slug=apart_from.slug).select_related("version__world__campaign")
    return others.defer("version__files").order_by("-kind", "pk").first()


def fingerprint_bundled_worlds(*, progress: Progress) -> None:
    """They are catalogued without being run, so this is put off until a world must be compared with them."""
    waiting = World.objects.filter(campaign__name__in=[LIBRARY, TEACHING], current__fingerprints=None)
    for done, world in enumerate(waiting := waiting.select_related("current")):
        progress(done, len(waiting))
        version = current_version(world)
        with suppress(WorldError):  # a world that gives nothing cannot be repeated
            store_fingerprint(version=version, fingerprint=engine.take_fingerprint(source_of(version)))


def _codes(fingerprint: engine.Fingerprint) -> dict[int, str]:
    parts = {Fingerprint.Kind.QUESTION: fingerprint.questions, Fingerprint.Kind.IMAGE: fingerprint.images}
    return {
        int.from_bytes(hashlib.sha256(f"{kind}:{text}".encode()).digest()[:8], signed=True): kind
        for kind, texts in parts.items()
        for text in texts
    }
