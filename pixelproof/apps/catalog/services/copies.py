"""Finds copies: instances of one dataset with the same images, question and options, in any order of options."""

import json
import re
from collections import defaultdict
from collections.abc import Hashable, Mapping
from functools import cache
from typing import Any, NamedTuple

from django.db.models import Case, Q, QuerySet, TextField, When
from django.db.models.functions import Cast

from pixelproof.apps.catalog.models import Instance, StoredImage

_NAMES_AN_IMAGE = re.compile(r"image|img|picture|file", re.IGNORECASE)  # how such a column's name starts


class _Content(NamedTuple):
    asked: Hashable  # the dataset, the question and the images
    options: tuple[str, ...]  # sorted


def find_copies(*, of: QuerySet[Instance], among: QuerySet[Instance]) -> dict[int, list[int]]:
    """For the id of each instance in `among` that has copies in `of`, their ids. `of` should be the smaller."""
    if not (originals := _contents(of)):
        return {}
    return _matched(originals, _contents(among.filter(_near(of))), {})


def find_reached(*, of: QuerySet[Instance], among: QuerySet[Instance]) -> dict[int, list[int]]:
    """The same for rulings, which also reach a question from before updates gave it more options."""
    if not (originals := _contents(of)):
        return {}
    others = _contents(among.filter(_near(of)))
    contents = {*originals.values(), *others.values()}
    options_differ = len(contents) > len({each.asked for each in contents})
    return _matched(originals, others, _grown_from(_near(of)) if options_differ else {})


def copies_between(*, of: QuerySet[Instance], among: QuerySet[Instance]) -> dict[int, list[int]]:
    """As `find_copies` where both are few, since it reads all their rows."""
    return _matched(_contents(of), _contents(among), {})


def _matched(
    originals: dict[int, _Content], others: dict[int, _Content], earlier: Mapping[_Content, set[_Content]]
) -> dict[int, list[int]]:
    alike = defaultdict(list)
    for pk, content in originals.items():
        alike[content].append(pk)
    found = {}
    for pk, content in others.items():
        forms = (content, *earlier.get(content, ()))
        if copies := sorted(each for form in forms for each in alike.get(form, ()) if each != pk):
            found[pk] = copies
    return found


def _grown_from(near: Q) -> dict[_Content, set[_Content]]:
    """For each question that updates gave more options, all its forms with fewer."""
    changed = Instance.objects.filter(near, change=Instance.Change.CHANGED)
    now, before = _contents(changed), _contents(Instance.objects.filter(pk__in=changed.values("previous")))
    steps = [
        (old, new)
        for pk, previous in changed.values_list("pk", "previous")
        if (new := now.get(pk)) and (old := before.get(previous))
        if old.asked == new.asked and old.options and set(old.options) < set(new.options)
    ]
    found: dict[_Content, set[_Content]] = defaultdict(set)
    for old, new in sorted(steps, key=lambda step: len(set(step[1].options))):
        found[new] |= {old, *found.get(old, ())}
    return found


def _near(of: QuerySet[Instance]) -> Q:
    return Q(pk__in=perhaps_copies(of), question__in=of.values("question"))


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


def _contents(instances: QuerySet[Instance]) -> dict[int, _Content]:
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
        pk: _Content(
            (
                dataset,
                question,
                first,
                *images_named(columns),
                *(images[each].pixels_sha256 for each in decoded(more)),
            ),
            tuple(sorted(decoded(options))),
        )
        for pk, dataset, first, question, columns, more, options in rows
    }
