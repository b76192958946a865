"""Measures and keeps spatial patterns: a world's, and the mask of any one instance."""

from typing import Any

from django.db import transaction
from django.db.models import Count

from pixelproof.apps.catalog.models import Campaign, Instance, Mask, Pattern, WorldVersion
from pixelproof.apps.catalog.services.images import shown_bytes, store_image
from pixelproof.apps.catalog.services.runs import provenance_fields
from pixelproof.apps.catalog.services.worlds import source_of
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.engine import pattern as engine
from pixelproof.engine.footprint import EXTENTS, SHAPES
from pixelproof.engine.results import to_json
from pixelproof.errors import InputError


def measure_version(
    *, version: WorldVersion, trust: bool = False, progress: Progress = no_progress
) -> Pattern:
    measured = engine.measure_pattern(source_of(version), trust=trust, progress=progress)
    return record_pattern(version=version, measured=measured)


def record_pattern(*, version: WorldVersion, measured: engine.Pattern) -> Pattern:
    """Replaces the version's earlier measurement."""
    images = [store_image(data=scene.png) for scene in measured.scenes]
    with transaction.atomic():
        WorldVersion.objects.select_for_update(no_key=True).only("pk").get(pk=version.pk)
        Pattern.objects.filter(version=version).delete()
        pattern = Pattern.objects.create(
            version=version,
            extent=measured.extent or "",
            shape=measured.shape or "",
            complete=measured.complete,
            stable=measured.stable,
            footprint=to_json(measured.footprint),
            **provenance_fields(measured.provenance),
        )
        Mask.objects.bulk_create(
            Mask(version=version, pattern=pattern, image=image, **_mask_fields(scene))
            for scene, image in zip(measured.scenes, images, strict=True)
        )
    return pattern


def stored_mask(*, instance: Instance) -> Mask | None:
    drawn = instance.draft or instance
    # One image can serve two scenes that ask about different parts of it.
    return Mask.objects.filter(version=drawn.version_id, image=drawn.image_id, seed=drawn.seed or 0).first()


def mask_of(*, instance: Instance, trust: bool = False, progress: Progress = no_progress) -> Mask:
    """Costs 65 runs of the inverse program the first time. A restyled instance gets its draft's mask."""
    if mask := stored_mask(instance=instance):
        return mask
    drawn = instance.draft or instance
    if drawn.version is None or drawn.image is None:
        raise InputError(f"{instance} was imported, so it has no inverse program to measure.")
    source, png = source_of(drawn.version), shown_bytes(drawn.image)
    scene = engine.measure_image(
        source, png=png, seed=drawn.seed or 0, trust=trust, progress=progress, scene_json=drawn.scene
    )
    return Mask.objects.create(version=drawn.version, image=drawn.image, **_mask_fields(scene))


def coverage(*, campaign: Campaign) -> dict[str, dict[str, int]]:
    """How many of the campaign's worlds, as they now are, have each extent and shape."""
    labels = campaign.worlds.order_by().values_list("current__pattern__extent", "current__pattern__shape")
    counts = {(extent, shape): count for extent, shape, count in labels.annotate(Count("pk"))}
    return {extent: {shape: counts.get((extent, shape), 0) for shape in SHAPES} for extent in EXTENTS}


def _mask_fields(scene: engine.ScenePattern) -> dict[str, Any]:
    return {
        "seed": scene.seed,
        "cells": to_json(scene.mask),
        "extent": scene.extent or "",
        "shape": scene.shape or "",
    }
