"""Keeps a few scenes of each world version to show, so that no page has to run a world."""

from collections.abc import Sequence
from contextlib import suppress

from pixelproof.apps.catalog.models import Example, WorldVersion
from pixelproof.apps.catalog.services.images import store_image
from pixelproof.apps.catalog.services.worlds import source_of
from pixelproof.engine.generate import Scene, generate
from pixelproof.engine.results import WorldError, to_json
from pixelproof.engine.seeds import FIXED_SEEDS

SIZE = 6


def offer_examples(*, version: WorldVersion, scenes: Sequence[Scene]) -> None:
    """Fills the gallery's free places with scenes that were drawn for another use."""
    shown = list(version.examples.values_list("seed", flat=True))
    new = [scene for scene in scenes if scene.seed not in shown]
    examples = [
        Example(
            version=version,
            position=position,
            seed=scene.seed,
            image=store_image(data=scene.png),
            questions=to_json(scene.questions),
        )
        for position, scene in zip(range(len(shown), SIZE), new, strict=False)
    ]
    Example.objects.bulk_create(examples, ignore_conflicts=True)


def fill_gallery(*, version: WorldVersion, trust: bool = False) -> None:
    if version.examples.count() >= SIZE:
        return
    with suppress(WorldError):  # its checks say what is wrong with it
        drawn = generate(source_of(version), first_seed=FIXED_SEEDS[0], count=SIZE, trust=trust)
        offer_examples(version=version, scenes=[scene for scene in drawn if isinstance(scene, Scene)])
