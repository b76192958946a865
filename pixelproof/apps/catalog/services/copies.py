"""Finds copies: instances of one dataset with the same images, question and options, in any order of options."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache
from typing import NamedTuple

from django.db.models import Case, OuterRef, Q, QuerySet, Subquery, TextField, When
from django.db.models.functions import Cast

from pixelproof.apps.catalog.models import Instance, StoredImage
from pixelproof.infrastructure.planning import either, one_of

_NAMES_AN_IMAGE = re.compile(r"image|img|picture|file", re.IGNORECASE)  # how such a column's name starts


class _Asked(NamedTuple):
    dataset: int
    question: str
    pixels: str | None  # of the first image
    further: tuple[str, ...]  # the other images' pixels, or else the images that its columns name


class _Content(NamedTuple):
    asked: _Asked
    options: tuple[str, ...]  # sorted


def find_copies(*, of: QuerySet[Instance], among: QuerySet[Instance]) -> dict[int, list[int]]:
    """For the id of each instance in `among` that has copies in `of`, their ids. `of` should be the smaller."""
    originals = _contents(of)
    return _matched(originals, _contents(among.filter(_near(originals))), {})


def find_reached(*, of: QuerySet[Instance], among: QuerySet[Instance]) -> dict[int, list[int]]:
    """The same for rulings, which also reach a question from before updates gave it more options."""
    originals = _contents(of)
    near = _near(originals)
    others = _contents(among.filter(near))
    contents = {*originals.values(), *others.values()}
    options_differ = len(contents) > len({each.asked for each in contents})
    return _matched(originals, others, _grown_from(near) if options_differ else {})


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


def narrowed(instances: QuerySet[Instance], *, to_copies_of: QuerySet[Instance]) -> QuerySet[Instance]:
    """At least those that are among the others, or are copies of one. The work grows only with the smaller side."""
    are_more = instances.order_by()[to_copies_of.count() :].exists()
    return instances.filter(perhaps_copies(to_copies_of)) if are_more else instances


def perhaps_copies(of: QuerySet[Instance]) -> Q:
    """A condition that holds at least for these instances and their copies."""
    return _showing(set(of.order_by().values_list(_pixels(), Case(When(image=None, then="question")))))


def _near(originals: Mapping[int, _Content]) -> Q:
    rows = {(each.asked.pixels, each.asked.question) for each in originals.values()}
    return _showing(rows) & one_of("question", {question for _, question in rows})


def _showing(rows: Collection[tuple[str | None, str]]) -> Q:
    """A row's pixels, or its question where it has no image.

    Each step reads one table. As nested subqueries, their costs would multiply whenever statistics are old.
    """
    pictures = StoredImage.objects.filter(one_of("pixels_sha256", {pixels for pixels, _ in rows if pixels}))
    pictured = one_of("image", pictures.values_list("pk", flat=True))
    plain = Q(image=None) & one_of("question", {question for pixels, question in rows if not pixels})
    return either(Instance.objects.all(), pictured, plain)


def _pixels() -> Subquery:
    """Of the first image. Unlike a join, it is looked up by its key under every plan."""
    return Subquery(StoredImage.objects.filter(pk=OuterRef("image")).values("pixels_sha256"))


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
    rows = sorted(known.values_list("pk", "dataset", _pixels(), "question", unread_columns(), *lists))
    decoded = cache(json.loads)  # most rows repeat a few lists
    further = {sha256 for *_, more, _ in rows for sha256 in decoded(more)}
    images = StoredImage.objects.only("pixels_sha256").in_bulk(further)
    return {
        pk: _Content(
            _Asked(
                dataset,
                question,
                first,
                (*images_named(columns), *(images[each].pixels_sha256 for each in decoded(more))),
            ),
            tuple(sorted(decoded(options))),
        )
        for pk, dataset, first, question, columns, more, options in rows
    }
