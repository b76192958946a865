"""Organic outlines, like ink blots. One is stored as drops, each [x, y, radius], that run together."""

import math
from collections.abc import Iterator
from functools import lru_cache

import cv2
import numpy as np

from pixelproof.kit.draw.curves import Curve, resample
from pixelproof.kit.draw.likeness import Figure, distinct, gaps

_TRIES = 200
_LEVEL = 0.35  # the outline runs at this depth, which a lone drop has at its radius
_FINE = 1.5  # samples to a pixel
_SMOOTHING = np.hanning(13) / np.hanning(13).sum()
_STEP = 3
_NARROWEST = 7  # pixels across a neck or an inlet


def outline_family(
    rng: np.random.Generator, count: int, *, radius: float, drops: int, least: float
) -> list[Figure]:
    """An outline of 5 to 12 drops, then near misses of it that each have one lobe moved: `count` in all.

    All fit within `radius` of the origin, and every two have a `difference` of at least `least` pixels.
    """
    for _ in range(_TRIES):
        family = distinct(_relatives(rng, radius, drops, 8 * count), count, least)
        if len(family) == count:
            return family
    raise ValueError(f"No {count} outlines of radius {radius} differ by {least} pixels.")


def outline_curve(outline: Figure) -> Curve:
    """The closed curve round the drops. Raises ValueError if they fall apart or enclose a hole."""
    return _traced(tuple(map(tuple, outline))).copy()


@lru_cache(maxsize=256)  # the sampler, the renderer and the forward program all ask for the same curves
def _traced(outline: tuple[tuple[float, ...], ...]) -> Curve:
    reach = math.ceil(max(max(abs(x), abs(y)) + 1.6 * size for x, y, size in outline) * _FINE)
    drops = np.array(outline).T[..., None]
    across, down = np.exp(
        math.log(_LEVEL) * ((np.arange(-reach, reach + 1) / _FINE - drops[:2]) / drops[2]) ** 2
    )
    inside = down.T @ across > _LEVEL
    contours, _ = cv2.findContours(inside.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    if len(contours) != 1:
        raise ValueError("The drops do not make one solid shape.")
    steps = np.vstack([contours[0][:, 0], contours[0][: len(_SMOOTHING), 0]])
    smooth = np.column_stack([np.convolve(values, _SMOOTHING, "valid") for values in steps.T])
    return resample((smooth - reach) / _FINE, _STEP)


def _relatives(
    rng: np.random.Generator, radius: float, drops: int, tries: int
) -> Iterator[tuple[Figure, Curve]]:
    """A new outline and then its near misses, or nothing if it came out unclear."""
    size = radius * 0.56 / math.sqrt(drops)
    original = [
        [round(rng.uniform(-size, size), 1), round(rng.uniform(-size, size), 1), round(1.2 * size, 1)]
    ]
    for _ in range(drops - 1):
        original = _grown(rng, original, size * rng.uniform(0.8, 1.15), radius)
    curve = _clear_curve(original, radius) if len(original) == drops else None
    if curve is None:
        return
    yield original, curve
    lobes = [i for i, drop in enumerate(original) if sum(_touch(drop, other) for other in original) == 2]
    for index in rng.choice(lobes, tries).tolist():
        moved = _grown(rng, original[:index] + original[index + 1 :], original[index][2], radius)
        if len(moved) == drops and math.dist(moved[-1], original[index]) > 2 * size:
            curve = _clear_curve(moved, radius)
            if curve is not None:
                yield moved, curve


def _grown(rng: np.random.Generator, outline: Figure, size: float, radius: float) -> Figure:
    """With one more drop that touches just one of the others, if there is room for it."""
    drops = np.array(outline)
    centres, touching = drops[:, 0] + 1j * drops[:, 1], drops[:, 2] + size
    picks, turns = rng.random((2, 48))
    parents = (picks * len(drops)).astype(int)
    places = centres[parents] + 0.95 * touching[parents] * np.exp(2j * np.pi * turns)
    neighbours = (np.abs(places[:, None] - centres) < 1.4 * touching).sum(axis=1)
    roomy = places[(neighbours == 1) & (np.abs(places) <= radius - 1.1 * size)].tolist()
    return outline + [[round(place.real, 1), round(place.imag, 1), round(size, 1)] for place in roomy[:1]]


def _touch(one: list[float], other: list[float]) -> bool:
    return math.dist(one[:2], other[:2]) < 1.2 * (one[2] + other[2])


def _clear_curve(outline: Figure, radius: float) -> Curve | None:
    try:
        curve = outline_curve(outline)
    except ValueError:
        return None
    one, other = np.nonzero(gaps(curve, curve) < _NARROWEST)
    pinched = (other - one > 4) & (other - one < len(curve) - 5)
    return None if pinched.any() or np.hypot(*curve.T).max() > radius else curve
