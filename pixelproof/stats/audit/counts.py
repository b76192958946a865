"""The answers to many worlds as arrays. Their axes are the world, the scope, and then the answer classes.

A scope is where a fault may lie: the first is every prompt family, and the others are one family each.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pixelproof.stats.audit.evidence import AnswerClasses, World

Array = NDArray[np.float64]
_MOST_CLASSES = 24  # pairs of classes are weighed one by one, and open answers can have thousands
_MOST_CELLS = 4000  # in a batch, so that its arrays stay in the processor's cache


class Shape(NamedTuple):
    size: int  # the classes, with options that nobody has recorded or given
    scopes: int
    slips: tuple[str, ...]


@dataclass(frozen=True)
class Counts:
    shape: Shape
    classes: list[list[str]]
    shares: Array  # by world and class
    table: Array  # the errors, by recorded class and given one
    # What each class tells against a fault in it: its matching answers (negated), those of them given after a
    # reveal, and the others given after one. The last class stands for all that are left out.
    against: Array
    slipped: Array  # the answers that each slip explains


def classes_of(world: World) -> list[str]:
    """The most met first."""
    looks, labels = world
    met = Counter([look.recorded for look in looks] + [str(look.answer) for look in looks])
    ranked = sorted(
        [(-met.get(each, 0), -labels.shares.get(each, 0), each) for each in {*met, *labels.shares}]
    )
    return [each for _, _, each in ranked[:_MOST_CLASSES]]


def size_of(classes: Sequence[str], labels: AnswerClasses) -> int:
    return max(len(classes), min(labels.choices, _MOST_CLASSES))


def batches(worlds: Sequence[World]) -> Iterator[tuple[list[int], Counts]]:
    """Worlds of one shape are counted together. Each batch comes with its worlds' places."""
    classes = list(map(classes_of, worlds))
    alike = defaultdict(list)
    for at, (_, labels) in enumerate(worlds):
        scopes = 1 + len(labels.families) if len(labels.families) > 1 else 1
        alike[Shape(size_of(classes[at], labels), scopes, labels.slips)].append(at)
    for shape, places in alike.items():
        step = max(1, _MOST_CELLS // (shape.scopes * shape.size**2))
        for start in range(0, len(places), step):
            some = places[start : start + step]
            yield some, _count([worlds[at] for at in some], [classes[at] for at in some], shape)


def _count(worlds: Sequence[World], classes: list[list[str]], shape: Shape) -> Counts:
    size, scopes, slips = shape
    side, codes, weights = size + 1, [], []
    slipped = np.zeros((len(worlds), scopes, len(slips)))
    for at, (looks, labels) in enumerate(worlds):
        place: dict[str | None, int] = dict(zip(classes[at], range(size), strict=False))
        scope_of = dict(zip(labels.families, range(1, scopes), strict=False))
        for recorded, answer, weight, after_reveal, family, slip in looks:
            scope = scope_of.get(family, 0)
            cell = ((at * scopes + scope) * side + place.get(recorded, size)) * side + place.get(answer, size)
            codes.append(4 * cell + 2 * (answer == recorded) + after_reveal)
            weights.append(weight)
            if slip in slips:
                slipped[at, scope, slips.index(slip)] += weight
    axes = (len(worlds), scopes, side, side, 2, 2)
    sums = np.bincount(np.array(codes, np.intp), weights, np.prod(axes)).astype(float).reshape(axes)
    sums[:, 0], slipped[:, 0] = sums.sum(axis=1), slipped.sum(axis=1)
    errors, matches = sums[..., 0, :], sums[..., 1, :].sum(axis=3)
    shares = [
        [labels.shares.get(name, 1e-12) for name in names] + [1e-12] * (size - len(names))
        for names, (_, labels) in zip(classes, worlds, strict=True)
    ]
    return Counts(
        shape,
        classes,
        shares=np.array(shares),
        table=errors.sum(axis=-1)[:, :, :size, :size],
        against=np.stack([-matches.sum(axis=-1), matches[..., 1], errors[..., 1].sum(axis=3)], axis=-1),
        slipped=slipped,
    )
