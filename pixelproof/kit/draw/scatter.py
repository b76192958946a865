"""Places items at random, clear of one another."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_DARTS = 12
_NUDGES = 400
_ATTEMPTS = 8
_SLACK = 1.0  # nudging aims this far past the gap, or it would only ever approach it


def scatter(
    rng: np.random.Generator,
    radii: Sequence[float],
    box: tuple[float, float, float, float],
    gap: float = 0,
) -> list[list[float]]:
    """An [x, y] centre for each radius, so that the discs lie in `box` and at least `gap` apart.

    `box` is (left, top, right, bottom). An item's place in the list says nothing about its position.
    Discs widened by half the gap may cover up to about 65% of the box; ValueError means they did not fit.
    """
    if len(radii) == 0:
        return []
    sizes = np.asarray(radii, dtype=float)
    low, high = np.array(box[:2]) + sizes[:, None], np.array(box[2:]) - sizes[:, None]
    apart = sizes[:, None] + sizes + gap
    if (low <= high).all():
        for _ in range(_ATTEMPTS):
            centres = _nudge(_throw(rng, low, high, apart), low, high, apart)
            if centres is not None:
                return [[round(x, 2), round(y, 2)] for x, y in centres.tolist()]
    raise ValueError(f"{len(sizes)} items do not fit in the box {box} with a gap of {gap}.")


def _throw(
    rng: np.random.Generator, low: NDArray[np.float64], high: NDArray[np.float64], apart: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Each item takes the roomiest of a few random places, which spreads them evenly."""
    darts = rng.uniform(low, high, (_DARTS, *low.shape))
    centres = darts[0].copy()
    order = rng.permutation(len(low))
    for count, item in enumerate(order[1:], start=1):
        placed = order[:count]
        offsets = darts[:, item, None] - centres[placed]
        room = np.hypot(offsets[..., 0], offsets[..., 1]) - apart[item, placed]
        centres[item] = darts[room.min(axis=1).argmax(), item]
    return np.asarray(centres, dtype=float)


def _nudge(
    centres: NDArray[np.float64],
    low: NDArray[np.float64],
    high: NDArray[np.float64],
    apart: NDArray[np.float64],
) -> NDArray[np.float64] | None:
    """Pushes overlapping items apart until none is left, or gives up."""
    for _ in range(_NUDGES):
        offsets = centres[:, None] - centres
        distances = np.hypot(offsets[..., 0], offsets[..., 1])
        np.fill_diagonal(distances, np.inf)
        if (distances >= apart + 0.02).all():  # 0.02 survives rounding
            return centres
        push = np.maximum(apart + _SLACK - distances, 0) / np.maximum(distances, 1e-9)
        centres = np.clip(centres + 0.6 * np.einsum("ij,ijk->ik", push, offsets), low, high)
    return None
