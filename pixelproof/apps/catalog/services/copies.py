"""Finds copies: instances of one dataset with the same images, question and options, in any order of options."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from django.db.models import QuerySet

from pixelproof.apps.catalog.models import Instance, StoredImage


def find_copies(*, of: QuerySet[Instance], among: QuerySet[Instance]) -> dict[int, list[int]]:
    """For the id of each instance in `among` that has copies in `of`, their ids. `of` should be the smaller."""
    originals = defaultdict(list)
    for pk, content in _contents(of).items():
        originals[content].append(pk)
    if not originals:
        return {}
    return {
        pk: others
        for pk, content in _contents(among.filter(pk__in=perhaps_copies(of))).items()
        if (others := [each for each in originals.get(content, ()) if each != pk])
    }


def perhaps_copies(of: QuerySet[Instance]) -> QuerySet[Instance, Any]:
    """A subquery for at least the ids of these instances and their copies. Both its parts follow an index."""
    pictures = StoredImage.objects.filter(pixels_sha256__in=of.values("image__pixels_sha256"))
    pictured = Instance.objects.filter(image__in=pictures)
    plain = Instance.objects.filter(image=None, question__in=of.filter(image=None).values("question"))
    return pictured.values("pk").union(plain.values("pk"))


def _contents(instances: QuerySet[Instance]) -> dict[int, Hashable]:
    # A defective row without an image may have lost it, and then its words alone do not say what it asks.
    known = instances.exclude(image=None, defect__gt="").order_by()
    rows = list(
        known.values_list("pk", "dataset", "image__pixels_sha256", "more_images", "question", "options")
    )
    more = StoredImage.objects.only("pixels_sha256").in_bulk({sha256 for row in rows for sha256 in row[3]})
    return {
        pk: (dataset, first, tuple(more[each].pixels_sha256 for each in others), question, *sorted(options))
        for pk, dataset, first, others, question, options in sorted(rows)
    }
