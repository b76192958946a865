"""Finds which row of a new version of a benchmark is which row of the old one.

Content is asked first, since a source may number its rows anew. An id or a likeness only pairs what is left.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from itertools import product
from operator import attrgetter
from typing import NamedTuple, TypeVar

_ALIKE = 0.5  # the share of their words that two wordings have in common
_MOST_COMPARED = 400  # pairs of questions about one image
_LONGEST_COMPARED = 1000  # characters
_Row = TypeVar("_Row")


class Outline(NamedTuple):
    id: str  # empty where the source has none
    content: Hashable  # its images, question and options
    key: Hashable
    task: str


class Wording(NamedTuple):
    id: str
    images: Hashable
    question: str


_BY_CONTENT = [
    attrgetter(*names)
    for names in (
        ("content", "id"),
        ("content", "key", "task"),
        ("content", "task"),
        ("content", "key"),
        ("content",),
    )
]


def pair_same(old: Mapping[int, Outline], new: Mapping[int, Outline]) -> dict[int, int]:
    """For each new row that asks what an old one did, that one. Among copies, the most alike are paired."""
    return _pair(dict(old), dict(new), _BY_CONTENT)


def pair_changed(
    old: Mapping[int, Wording], new: Mapping[int, Wording], *, ids_hold: bool, shared: Iterable[Hashable]
) -> dict[int, int]:
    """For the rows that `pair_same` left: the old row of which each new one is a changed form.

    `ids_hold` says that it paired some, and all kept their ids. `shared` holds the images and the questions of those.
    """
    old, new = dict(old), dict(new)
    if ids_hold:
        return _pair(old, new, [attrgetter("id")])
    two_of_three = (
        attrgetter(*names) for names in (("images", "question"), ("id", "images"), ("id", "question"))
    )
    pairs = _pair(old, new, two_of_three)
    pairs |= _most_alike(old, new)
    # An image or a question that no other row has says which row it is.
    uses = Counter(part for row in (*old.values(), *new.values()) for part in row[1:])
    uses.update(part for part in shared if part in uses)
    for part in (attrgetter("images"), attrgetter("question")):
        own = {place: row for place, row in new.items() if uses[part(row)] == 2 and part(row)}
        found = _pair(old, own, [part])
        pairs |= found
        new = {place: row for place, row in new.items() if place not in found}
    return pairs


def _pair(
    old: dict[int, _Row], new: dict[int, _Row], ways: Iterable[Callable[[_Row], Hashable]]
) -> dict[int, int]:
    """Tries each way of being equal in turn, and takes the rows that it pairs out of `old` and `new`."""
    pairs = {}
    for described in ways:
        waiting = defaultdict(list)
        for place in reversed(old) if new else ():
            waiting[described(old[place])].append(place)
        for place in list(new):
            if equal := waiting.get(described(new[place])):
                pairs[place] = equal.pop()
                del new[place], old[pairs[place]]
    return pairs


def _most_alike(old: dict[int, Wording], new: dict[int, Wording]) -> dict[int, int]:
    """Rewordings of a question about the same images. It too takes them out of `old` and `new`."""
    pairs = {}
    for _, was, now in sorted(_likenesses(old, new)):
        if was in old and now in new:
            pairs[now] = was
            del old[was], new[now]
    return pairs


def _likenesses(old: Mapping[int, Wording], new: Mapping[int, Wording]) -> Iterator[tuple[float, int, int]]:
    groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, rows in enumerate((old, new)):
        for place, row in rows.items():
            groups[row.images][side].append(place)
    for before, after in groups.values():
        for was, now in product(before, after) if len(before) * len(after) <= _MOST_COMPARED else ():
            first, second = (
                row.question[:_LONGEST_COMPARED].casefold().split() for row in (old[was], new[now])
            )
            if (likeness := SequenceMatcher(None, first, second, autojunk=False).ratio()) >= _ALIKE:
                yield -likeness, was, now
