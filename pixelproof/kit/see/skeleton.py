"""The centre lines of a drawing, as a graph."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from pixelproof.kit.see.colour import Mask

_AROUND = ((1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1))


@dataclass(frozen=True, eq=False)
class Branch:
    """A centre line between two nodes (forks or tips), or a ring with none."""

    points: NDArray[np.intp]  # (x, y)
    nodes: tuple[int, ...]


@cache
def _removable() -> Mask:
    """For each pattern of eight neighbours: whether the pixel is neither a tip nor a link between them."""
    on = (np.arange(256)[:, None] >> np.arange(8)) & 1 == 1
    pieces = (~on & (np.roll(on, -1, axis=1) | np.roll(on, -2, axis=1)))[:, ::2].sum(axis=1)
    return np.asarray((pieces == 1) & (on.sum(axis=1) > 1))


def _steps(stride: int) -> NDArray[np.intp]:
    return np.array([x + y * stride for x, y in _AROUND])


def thin(mask: Mask, keep: Mask) -> Mask:
    """Peels the mask down to lines one pixel wide with the same connections. What is in `keep` stays."""
    padded = np.pad(mask | keep, 1)
    on, steps = padded.ravel().view(np.uint8), _steps(padded.shape[1]).tolist()
    live, before = np.flatnonzero(np.pad(mask & ~keep, 1)), -1
    while len(live) != before:
        before = len(live)
        # One side at a time: peeling two at once could cut a line that is two pixels wide.
        for side in (0, 4, 2, 6):
            edge = live[on.take(live + steps[side]) < on.take(live)]
            pattern = sum(on.take(edge + step) << bit for bit, step in enumerate(steps))
            on[edge[_removable()[pattern]]] = 0
        live = live[on.take(live) > 0]
    return padded[1:-1, 1:-1]


def branches(skeleton: Mask) -> tuple[list[Branch], NDArray[np.int32]]:
    """The lines of a thinned mask, and an image that holds each node's number (from 1) on its pixels."""
    padded = np.pad(skeleton, 1)
    stride, pixels = padded.shape[1], np.flatnonzero(padded)
    around = pixels[:, None] + _steps(stride)
    lit = padded.take(around)
    plain = lit.sum(axis=1) == 2
    padded.put(pixels[plain], False)
    nodes = np.asarray(cv2.connectedComponents(padded.view(np.uint8))[1], np.int32)
    pixels, pairs = pixels[plain], around[plain][lit[plain]].reshape(-1, 2)
    # Knowing the sum of a pixel's two neighbours and the one we came from, we know the other.
    unwalked = dict(zip(pixels.tolist(), pairs.sum(axis=1).tolist(), strict=True))
    found = []

    def walk(path: list[int]) -> None:
        while path[-1] in unwalked:
            path.append(unwalked.pop(path[-1]) - path[-2])
        rows, columns = np.divmod(path, stride)
        ends = nodes.item(path[0]), nodes.item(path[-1])
        found.append(Branch(np.column_stack([columns, rows]) - 1, ends if all(ends) else ()))

    for row, side in np.argwhere(nodes.take(pairs)).tolist():
        if pixels.item(row) in unwalked:
            walk([pairs.item(row, side), pixels.item(row)])
    while unwalked:
        start, _ = unwalked.popitem()
        walk([start, pairs.item(int(np.searchsorted(pixels, start)), 0)])
    return found, nodes[1:-1, 1:-1]
