"""Finds copies: instances of one dataset with the same images, question and options, in any order of options."""

import json
import re
from collections import defaultdict
from collections.abc import Hashable
from functools import cache
from typing import Any

from django.db.models import Case, QuerySet, TextField, When
from django.db.models.functions import Cast

from pixelproof.apps.catalog.models import Instance, StoredImage

_NAMES_AN_IMAGE = re.compile(r"image|img|picture|file", re.IGNORECASE)  # how such a column's name starts


def find_copies(*, of: QuerySet[Instance], among: QuerySet[Instance]) -> dict[int, list[int]]:
    """For the id of each instance in `among` that has copies in `of`, their ids. `of` should be the smaller."""
    if not (originals := _contents(of)):
        return {}
    near = among.filter(pk__in=perhaps_copies(of), question__in=of.values("question"))
    return _matched(originals, _contents(near))


def copies_between(*, of: QuerySet[Instance], among: QuerySet[Instance]) -> dict[int, list[int]]:
    """The same where both are few, since it reads all their rows."""
    return _matched(_contents(of), _contents(among))


def _matched(originals: dict[int, Hashable], others: dict[int, Hashable]) -> dict[int, list[int]]:
    alike = defaultdict(list)
    for pk, content in originals.items():
        alike[content].append(pk)
    return {
        pk: copies
        for pk, content in others.items()
        if (copies := [each for each in alike.get(content, ()) if each != pk])
    }


def perhaps_copies(of: QuerySet[Instance]) -> QuerySet[Instance, Any]:
    """A subquery for at least the ids of these instances and their copies. Both its parts follow an index."""
    pictures = StoredImage.objects.filter(pixels_sha256__in=of.values("image__pixels_sha256"))
    pictured = Instance.objects.filter(image__in=pictures)
    plain = Instance.objects.filter(image=None, question__in=of.filter(image=None).values("question"))
    return pictured.values("pk").union(plain.values("pk"))


def unread_columns() -> Case:
    """For `images_named`: as text, the extra columns of an instance that has no image. Null for any other."""
    return Case(When(image=None, then=Cast("extra", TextField())), output_field=TextField())


def images_named(columns: str | None) -> list[str]:
    """A table may be imported without its images. Rows that name different ones are no copies."""
    cells = json.loads(columns).items() if columns else ()
    return [str(cell) for name, cell in sorted(cells) if _NAMES_AN_IMAGE.match(name)]


def _contents(instances: QuerySet[Instance]) -> dict[int, Hashable]:
    # A defective row without an image may have lost it, and then its words alone do not say what it asks.
    known = instances.exclude(image=None, defect__gt="").order_by()
    lists = (Cast(name, TextField()) for name in ("more_images", "options"))
    rows = sorted(
        known.values_list("pk", "dataset", "image__pixels_sha256", "question", unread_columns(), *lists)
    )
    decoded = cache(json.loads)  # most rows repeat a few lists
    further = {sha256 for *_, more, _ in rows for sha256 in decoded(more)}
    images = StoredImage.objects.only("pixels_sha256").in_bulk(further)
    return {
        pk: (
            dataset,
            question,
            (first, *images_named(columns), *(images[each].pixels_sha256 for each in decoded(more))),
            *sorted(decoded(options)),
        )
        for pk, dataset, first, question, columns, more, options in rows
    }
