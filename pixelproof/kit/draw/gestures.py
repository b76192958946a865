"""Pen strokes with curls and loops. One is stored as the [x, y] control points of a B-spline."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from pixelproof.kit.draw.curves import Curve, resample
from pixelproof.kit.draw.likeness import Figure, distinct, gaps

_Points = NDArray[np.complex128]  # x + iy; a batch has a row for each gesture

_TRIES = 200
_BATCH = 48  # most sketches have a kink, so many are tested at once
_SAMPLES = 8  # between two control points
_STEP = 3
_SHARPEST_BEND = 5  # radius in pixels
_CLEARANCE = 9  # pixels between parts of a stroke, except where they cross


def gesture_family(
    rng: np.random.Generator, count: int, *, radius: float, bends: int, least: float
) -> list[Figure]:
    """A random gesture of 4 to 9 bends, then near misses of it that each have one bend moved: `count` in all.

    All fit within `radius` of the origin, and every two have a `difference` of at least `least` pixels.
    """
    for _ in range(_TRIES):
        family = distinct(_relatives(rng, radius, bends, count), count, least)
        if len(family) == count:
            return family
    raise ValueError(f"No {count} gestures of radius {radius} differ by {least} pixels.")


def gesture_curve(gesture: Figure) -> Curve:
    """The open curve that the control points steer; it passes near them, not through them."""
    return resample(_basis(len(gesture)) @ np.array(gesture), _STEP)


@cache
def _basis(controls: int) -> NDArray[np.float64]:
    """Each sample's weights. A control point acts only nearby, which keeps a near miss's change local."""
    at = np.linspace(0.3, controls - 1.3, (controls - 1) * _SAMPLES)
    offset = np.abs(at[:, None] - np.arange(-1, controls + 1))
    weights = (np.maximum(2 - offset, 0) ** 3 - 4 * np.maximum(1 - offset, 0) ** 3) / 6
    weights[:, [1, -2]] += weights[:, [0, -1]]
    return np.asarray(weights[:, 1:-1])


def _relatives(
    rng: np.random.Generator, radius: float, bends: int, count: int
) -> Iterator[tuple[Figure, Curve]]:
    """A new gesture and then its near misses, or nothing if no sketch came out clear."""
    first = next(_clear(_sketches(rng, radius, bends), radius), None)
    if first is None:
        return
    yield first
    for _ in range(2 * count):
        moved = np.tile(np.array(first[0]) @ (1, 1j), (_BATCH, 1))
        shifts = radius * rng.uniform(0.6, 1.1, _BATCH) * np.exp(2j * np.pi * rng.random(_BATCH))
        moved[np.arange(_BATCH), rng.integers(1, bends + 1, _BATCH)] += shifts
        yield from _clear(moved, radius)


def _sketches(rng: np.random.Generator, radius: float, bends: int) -> _Points:
    shape = (_BATCH, bends + 2)
    hand = rng.choice([-1, 1], (_BATCH, 1)) * np.where(rng.random(shape) < 0.25, -1, 1).cumprod(axis=1)
    headings = 2 * np.pi * rng.random((_BATCH, 1)) + (hand * rng.uniform(1.3, 2.1, shape)).cumsum(axis=1)
    controls = (rng.uniform(0.6, 1.4, shape) * np.exp(1j * headings)).cumsum(axis=1)
    curves = controls @ _basis(bends + 2).T
    left, right = curves.real.min(axis=1), curves.real.max(axis=1)
    top, bottom = curves.imag.min(axis=1), curves.imag.max(axis=1)
    middle = (left + right + 1j * (top + bottom))[:, None] / 2
    # A little short of the radius, so that a near miss has room to reach outwards too.
    return np.asarray(
        (controls - middle) * 0.95 * radius / np.abs(curves - middle).max(axis=1, keepdims=True)
    )


def _clear(controls: _Points, radius: float) -> Iterator[tuple[Figure, Curve]]:
    """The gestures that fit, have no kink and cross themselves cleanly."""
    controls = controls.round(1)
    curves = controls @ _basis(controls.shape[1]).T
    steps = np.diff(curves)
    smooth = np.abs(np.angle(steps[:, 1:] * steps[:, :-1].conj())) * _SHARPEST_BEND <= np.abs(steps[:, 1:])
    for index in np.flatnonzero(smooth.all(axis=1) & (np.abs(curves).max(axis=1) <= radius)):
        if _crosses_cleanly(curves[index], steps[index]):
            gesture = [[point.real, point.imag] for point in controls[index].tolist()]
            yield gesture, gesture_curve(gesture)


def _crosses_cleanly(curve: _Points, steps: _Points) -> bool:
    """Whether the stroke meets itself only steeply, and away from its ends."""
    points = curve.view(float).reshape(-1, 2)
    one, other = np.divmod(np.flatnonzero(gaps(points, points) < _CLEARANCE), len(curve))
    along = np.append(0, np.abs(steps).cumsum())
    distant = along[other] - along[one] > 2 * _CLEARANCE
    one, other = one[distant], other[distant]
    if (one == 0).any() or (other == len(steps)).any():
        return False
    return bool((np.abs(np.sin(np.angle(steps[one] / steps[other]))) > 0.4).all())
