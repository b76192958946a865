"""Fingerprints of what instances ask, by which a question is known in anyone's copy of its benchmark."""

import json
from collections.abc import Iterator
from functools import lru_cache

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from pixelproof.apps.catalog.models import Instance, StoredImage
from pixelproof.apps.catalog.services.copies import images_named, unread_columns
from pixelproof.formats.records import content_hash
from pixelproof.infrastructure.batches import batched

_INCOMPLETE = "incomplete-"


def fingerprints(instances: QuerySet[Instance]) -> Iterator[tuple[int, str]]:
    """By primary key. One rests on the images' pixels, the question and the options in any order.

    Errata that were published hold them, so they must never be made in another way.
    """
    lists = (Cast(name, TextField()) for name in ("more_images", "options"))
    rows = instances.order_by("pk").values_list(
        "pk", "image__pixels_sha256", "defect", "question", unread_columns(), *lists
    )
    decoded = lru_cache(maxsize=1024)(json.loads)  # most rows repeat a few lists
    for batch in batched(rows.iterator(2000), 2000):
        further = {sha256 for *_, more, _ in batch for sha256 in decoded(more)}
        images = StoredImage.objects.only("pixels_sha256").in_bulk(further)
        for pk, first, defect, question, columns, more, options in batch:
            pixels = [first, *(images[each].pixels_sha256 for each in decoded(more))] if first else []
            mark = _INCOMPLETE if defect and not first else ""
            yield (
                pk,
                mark
                + content_hash(
                    pixels or images_named(columns), question, sorted(filter(None, decoded(options)))
                ),
            )


def is_complete(fingerprint: str) -> bool:
    """A defective row without an image may have lost it, and then its words alone do not say what it asks."""
    return not fingerprint.startswith(_INCOMPLETE)
