"""Tells copies of a line drawing from near misses. Pass solid shapes through `rims` first."""

import math

import cv2
import numpy as np

from pixelproof.kit.see.blobs import Blob
from pixelproof.kit.see.colour import Mask

_SAME = 3.0  # pixels; two drawings of one shape differ by no more than this
_DIFFERENT = 5.5


def rims(solid: Mask) -> Mask:
    """The outline of every solid shape, two pixels wide."""
    return np.asarray(
        cv2.morphologyEx(solid.astype(np.uint8), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0
    )


def same_shape(first: Blob, second: Blob) -> bool:
    """Whether one is the other moved, not turned or resized. ValueError means too close to call."""
    if (
        max(abs(ours - theirs) for ours, theirs in zip(_bounds(first), _bounds(second), strict=True))
        > _DIFFERENT
    ):
        return False
    stray = _stray(first, second)
    if _SAME < stray < _DIFFERENT:
        raise ValueError(f"Two shapes differ by {stray:.1f} pixels, which is too close to call.")
    return stray <= _SAME


def partners(first: list[Blob], second: list[Blob]) -> list[tuple[Blob, Blob]]:
    """Pairs the blobs of two panels by their places. Raises ValueError unless they pair off one to one."""
    if not first or len(first) != len(second):
        raise ValueError(f"The panels hold {len(first)} and {len(second)} shapes.")
    nearest = [min(second, key=lambda other: math.dist(blob.centre, other.centre)) for blob in first]
    if len(set(nearest)) != len(second):
        raise ValueError("The shapes of the two panels are not in the same places.")
    return list(zip(first, nearest, strict=True))


def _bounds(blob: Blob) -> tuple[float, float, float, float]:
    """Left, top, right and bottom, measured from the centre."""
    left, top = blob.left - blob.centre[0], blob.top - blob.centre[1]
    return left, top, left + blob.width, top + blob.height


def _stray(first: Blob, second: Blob) -> float:
    """The Hausdorff distance, with the centres laid together."""
    corners = np.array([_bounds(first)[:2], _bounds(second)[:2]])
    places = np.rint(corners - corners.min(axis=0)).astype(int)
    width, height = places.max(axis=0) + np.maximum(first.mask.shape, second.mask.shape)[::-1]
    clear = np.ones((2, height, width), np.uint8)
    for layer, (left, top), blob in zip(clear, places, (first, second), strict=True):
        layer[top : top + blob.height, left : left + blob.width] = ~blob.mask
    to_first, to_second = (cv2.distanceTransform(layer, cv2.DIST_L2, 3) for layer in clear)
    return float(np.abs(to_first - to_second)[(clear == 0).any(axis=0)].max())
