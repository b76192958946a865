"""The proof marks of stored instances and gallery examples. The world makes them when they are asked for.

That runs world code, so ask outside any transaction.
"""

import logging
import time
from collections.abc import Callable
from functools import lru_cache

from django.db.models.signals import post_save

from pixelproof.apps.catalog.models import Example, Instance, StoredImage, WorldVersion
from pixelproof.apps.catalog.services.images import original_bytes
from pixelproof.apps.catalog.services.worlds import LIBRARY, TEACHING, source_of
from pixelproof.engine.library import bundled_world
from pixelproof.engine.meter import Meter
from pixelproof.engine.picture import Picture
from pixelproof.engine.programs import Drawing, Renderer
from pixelproof.engine.proofs import Mark, prove
from pixelproof.engine.results import WorldError
from pixelproof.engine.runner import Runner, may_run
from pixelproof.engine.source import PROOF, WorldSource

_REMEMBERED_SECONDS = 60  # until a proof that another process has added is noticed
_log = logging.getLogger(__name__)


def has_proof(instance: Instance) -> bool:
    """At most one query a minute for each world version, and none for an imported instance.

    Marks would not fit a restyled image or a rewritten question, so those have none.
    """
    if instance.draft_id or instance.supersedes_id or not instance.version_id:
        return False
    return version_has_proof(instance.version_id)


def version_has_proof(version_id: int) -> bool:
    return _has_proof(version_id, int(time.monotonic() / _REMEMBERED_SECONDS))


def proof_of(instance: Instance) -> list[Mark]:
    """Empty where it has none. A proof that fails is logged, and gives no marks."""
    if not (has_proof(instance) and instance.version and instance.image and instance.scene):
        return []
    version, image = instance.version, instance.image

    def scene(source: WorldSource) -> str | None:
        if source.digest == version.digest:
            return instance.scene
        # A built-in world has been mended since, so its proof holds only if it still draws and answers alike.
        drawing = _draw(source, lambda renderer: renderer.redraw(instance.scene))
        return instance.scene if drawing.decision == instance.decision and _shows(image, drawing) else None

    return _marks(version, image, scene)


def proof_of_example(example: Example) -> list[Mark]:
    def scene(source: WorldSource) -> str | None:
        # An example keeps its seed but not its difficulty.
        for level in dict.fromkeys([source.settings.default_difficulty, *source.settings.difficulties]):
            drawing = _draw(source, lambda renderer: renderer.draw(example.seed, level))  # noqa: B023
            if _shows(example.image, drawing):
                return drawing.scene_json
        return None

    return _marks(example.version, example.image, scene)


def _marks(
    version: WorldVersion, image: StoredImage, scene: Callable[[WorldSource], str | None]
) -> list[Mark]:
    try:
        if (source := _proving_source(version)) and (scene_json := scene(source)):
            return prove(source, scene_json, width=image.width, height=image.height)
    except WorldError as error:
        _log.warning("The proof of %s failed. %s", version, error)
    return []


def _proving_source(version: WorldVersion) -> WorldSource | None:
    """A built-in world's proof is the installed one, so versions stored before it had one get it too."""
    world = version.world
    bundled = bundled_world(world.slug) if world.campaign.name in (LIBRARY, TEACHING) else None
    if bundled and PROOF in bundled.files:
        return bundled
    source = source_of(version)
    return source if PROOF in source.files and may_run(source) else None


@lru_cache(maxsize=10_000)
def _has_proof(version_id: int, minute: int) -> bool:
    return bool(_proving_source(WorldVersion.objects.select_related("world__campaign").get(pk=version_id)))


post_save.connect(lambda **_: _has_proof.cache_clear(), sender=WorldVersion, weak=False)


def _draw(source: WorldSource, draw: Callable[[Renderer], Drawing]) -> Drawing:
    def blamed(renderer: Renderer) -> Drawing:
        with renderer.blame(None):
            return draw(renderer)

    with Runner(source, trust=False, meter=Meter(None, 0)).start(Renderer) as renderers:
        return renderers.one(blamed)


def _shows(image: StoredImage, drawing: Drawing) -> bool:
    return Picture.from_png(original_bytes(image)) == drawing.picture
