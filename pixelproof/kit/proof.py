"""The marks that a world's `proof.py` returns, for the viewer to draw over the image.

Places are in the image's pixels. `colour` picks from the viewer's palette of 12, and larger numbers go round
it again. `label` is a few characters: a badge on a dot, and text at the start or corner of any other mark.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from pixelproof.kit.draw.likeness import gaps

Mark = dict[str, Any]

COLOURS = 12
_STRAY = 0.5  # pixels by which a thinned path may leave the one that was given
_HEAD = 14
_INSET = 6
_LEAST_AREA = 12


def path(points: ArrayLike, colour: int = 0, label: object = "", closed: bool = False) -> Mark:
    """A line through the points. Those that add nothing to its shape are left out."""
    given = np.asarray(points, dtype=float)
    # OpenCV takes a path that ends where it began for a ring, and may start it elsewhere: so, half at a time.
    halves = given[: len(given) // 2 + 1], given[len(given) // 2 :]
    first, second = (_thinned(half) for half in halves)
    return _mark("path", colour, label, points=_rounded([*first[:-1], *second]), closed=closed)


def dot(at: Sequence[float], colour: int = 0, label: object = "") -> Mark:
    """A small disc, which hides what lies under it."""
    return _mark("dot", colour, label, at=_rounded(at))


def ring(at: Sequence[float], radius: float, colour: int = 0, label: object = "") -> Mark:
    return _mark("ring", colour, label, at=_rounded(at), radius=_rounded(radius))


def box(bounds: Sequence[float], colour: int = 0, label: object = "") -> Mark:
    """`bounds` is (left, top, right, bottom)."""
    return _mark("box", colour, label, box=_rounded(bounds))


def arrow(points: ArrayLike, colour: int = 0, label: object = "") -> Mark:
    """A path with a head at its last point."""
    shaft = np.asarray(points, dtype=float)
    tip, back = complex(*shaft[-1]), complex(*(shaft[-2] - shaft[-1]))
    left, right = (tip + _HEAD * back / abs(back) * np.exp(1j * turn) for turn in (0.5, -0.5))
    head = [(point.real, point.imag) for point in (left, tip, right)]
    return _mark("path", colour, label, points=path(shaft)["points"] + _rounded(head), closed=False)


def numbered_rings(centres: Iterable[Sequence[float]], radius: float, colour: int = 0) -> list[Mark]:
    """A ring round each thing that is counted, numbered from the top down."""
    ordered = sorted(centres, key=lambda at: (at[1], at[0]))
    return [ring(at, radius, colour, number) for number, at in enumerate(ordered, start=1)]


def numbered_areas(paper: NDArray[np.bool_]) -> list[Mark]:
    """For each part of a mask that is sealed off from the edge, a numbered dot and a line just inside its rim."""
    count, parts, stats, _ = cv2.connectedComponentsWithStats(paper.astype(np.uint8), connectivity=4)
    outside = {*parts[[0, -1]].ravel().tolist(), *parts[:, [0, -1]].ravel().tolist()}
    sealed = [part for part in range(1, count) if part not in outside and stats[part, 4] >= _LEAST_AREA]
    rims, dots = [], []
    for number, part in enumerate(sealed, start=1):
        left, top, width, height, _ = stats[part].tolist()
        own = parts[top - 1 : top + height + 1, left - 1 : left + width + 1] == part
        depth = cv2.distanceTransform(own.astype(np.uint8), cv2.DIST_L2, 5)
        _, deepest, _, (x, y) = cv2.minMaxLoc(depth)
        inner = (depth > min(_INSET, deepest / 2)).astype(np.uint8)
        lines, _ = cv2.findContours(inner, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE, offset=(left - 1, top - 1))
        smooth = (cv2.approxPolyDP(line, 1.5, closed=True)[:, 0] for line in lines)
        rims += [path(line, number - 1, closed=True) for line in smooth if len(line) > 2]
        dots.append(dot((left - 1 + x, top - 1 + y), number - 1, number))
    return rims + dots


def furthest_apart(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    """Where to point on the first of two like figures: the place at which either strays most from the other."""
    ours, theirs = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    theirs = theirs - theirs.mean(axis=0) + ours.mean(axis=0)
    apart = gaps(ours, theirs)
    strays = np.concatenate([apart.min(axis=1), apart.min(axis=0)])
    return np.asarray(np.vstack([ours, theirs])[strays.argmax()])


def _thinned(points: ArrayLike) -> list[Any]:
    kept = cv2.approxPolyDP(np.asarray(points, dtype=np.float32), _STRAY, closed=False)
    return list(kept.reshape(-1, 2))


def _rounded(values: ArrayLike) -> Any:
    return np.asarray(values, dtype=float).round(1).tolist()


def _mark(kind: str, colour: int, label: object, **shape: object) -> Mark:
    return {"kind": kind, **shape, "colour": int(colour) % COLOURS, "label": str(label)}
