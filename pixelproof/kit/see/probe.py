"""Looks at one place in a mask: along a line, or around a point."""

import math
from collections.abc import Sequence

import numpy as np

from pixelproof.kit.see.blobs import Blob, blobs
from pixelproof.kit.see.colour import Mask
from pixelproof.kit.see.text import LETTERS, read_label


def only_blob(mask: Mask, name: str, min_area: int = 40) -> Blob:
    """The mask's single part. Raises ValueError, calling it `name`, if there are none or several."""
    found = blobs(mask, min_area)
    if len(found) != 1:
        raise ValueError(f"Expected one {name} and found {len(found)}.")
    return found[0]


def share_along(mask: Mask, start: Sequence[float], end: Sequence[float]) -> float:
    """How much of the straight line between two points is on the mask, from 0 to 1."""
    x, y = np.rint(np.linspace(start, end, round(math.dist(start, end)) + 1)).astype(int).T
    inside = (x >= 0) & (x < mask.shape[1]) & (y >= 0) & (y < mask.shape[0])
    return float(mask[y[inside], x[inside]].sum() / len(x))


def label_at(mask: Mask, centre: Sequence[float], reach: tuple[int, int], alphabet: str = LETTERS) -> str:
    """The label that lies within `reach` (sideways, up and down) of a point. ValueError if there is none."""
    left, right = (max(0, round(centre[0]) + step) for step in (-reach[0], reach[0] + 1))
    top, bottom = (max(0, round(centre[1]) + step) for step in (-reach[1], reach[1] + 1))
    window = mask[top:bottom, left:right]
    if not window.any():
        raise ValueError(f"There is no label at ({centre[0]:.0f}, {centre[1]:.0f}).")
    return read_label(window, alphabet)
