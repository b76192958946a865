"""How unlike two drawn figures are, so that a sampler can keep near misses clearly apart."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pixelproof.kit.draw.curves import Curve

Figure = list[list[float]]  # what a scene stores of an outline or a gesture


def gaps(first: Curve, second: Curve) -> NDArray[np.float32]:
    """The distance from each point of one curve (rows) to each point of another (columns)."""
    ours, theirs = (np.ascontiguousarray(curve, np.float32).view(np.complex64) for curve in (first, second))
    return np.asarray(np.abs(ours - theirs.T))


def difference(first: ArrayLike, second: ArrayLike) -> float:
    """How far either set of points strays from the other at most, once their centres are laid together."""
    ours, theirs = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    apart = gaps(ours - ours.mean(axis=0), theirs - theirs.mean(axis=0))
    return float(max(apart.min(axis=0).max(), apart.min(axis=1).max()))


def distinct(candidates: Iterable[tuple[Figure, Curve]], count: int, least: float) -> list[Figure]:
    """The first `count` figures whose curves all differ by `least` pixels; fewer if there are no more."""
    kept: list[tuple[Figure, Curve]] = []
    for figure, curve in candidates:
        if all(difference(curve, other) >= least for _, other in kept):
            kept.append((figure, curve))
            if len(kept) == count:
                break
    return [figure for figure, _ in kept]
