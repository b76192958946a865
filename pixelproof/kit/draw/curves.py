"""Smooth curves. A curve is an array of (x, y) rows; a closed one repeats its first point at the end."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Curve = NDArray[np.float64]


def distances_along(curve: ArrayLike) -> NDArray[np.float64]:
    """How far along the curve each of its points lies; the last value is its length."""
    steps = np.diff(np.asarray(curve, dtype=float), axis=0)
    return np.concatenate([[0.0], np.cumsum(np.hypot(steps[:, 0], steps[:, 1]))])


def points_at(curve: ArrayLike, distances: ArrayLike) -> Curve:
    """The points that lie at the given distances along the curve."""
    points, wanted = np.asarray(curve, dtype=float), np.asarray(distances, dtype=float)
    along = distances_along(points)
    return np.stack([np.interp(wanted, along, points[:, axis]) for axis in (0, 1)], axis=-1)


def resample(curve: ArrayLike, step: float) -> Curve:
    """Evenly spaced points about `step` apart, from the curve's first point to its last."""
    length = distances_along(curve)[-1]
    return points_at(curve, np.linspace(0, length, max(2, round(length / step) + 1)))


def spline(controls: ArrayLike, closed: bool = False, step: float = 3) -> Curve:
    """The cubic spline through the control points, as points about `step` apart. Curvature has no jumps."""
    knots = np.asarray(controls, dtype=float)
    if closed:
        knots = np.vstack([knots, knots[:1]])
    along = distances_along(knots)
    spans = np.diff(along)
    if not len(spans) or spans.min() == 0:
        raise ValueError("A spline needs at least two control points, each apart from the one before.")
    bends = _second_derivatives(knots, spans, closed)
    at = np.linspace(0, along[-1], round(2 * along[-1] / step) + 2)
    piece = np.minimum(np.searchsorted(along, at, side="right") - 1, len(spans) - 1)
    span = spans[piece, None]
    after = (at - along[piece])[:, None] / span
    before = 1 - after
    bow = ((before**2 - 1) * before * bends[piece] + (after**2 - 1) * after * bends[piece + 1]) * span**2 / 6
    return resample(before * knots[piece] + after * knots[piece + 1] + bow, step)


def tangents(curve: Curve) -> Curve:
    """The unit direction of travel at each point."""
    slopes = np.gradient(curve, axis=0)
    return np.asarray(slopes / np.hypot(slopes[:, 0], slopes[:, 1])[:, None])


def tightest_radius(curve: Curve) -> float:
    """The radius of the sharpest bend of an evenly spaced curve; infinite if it is straight."""
    steps = np.diff(curve[:, 0] + 1j * curve[:, 1])
    curvature = (np.abs(np.angle(steps[1:] / steps[:-1])) / np.abs(steps[1:])).max(initial=0)
    return float(1 / curvature) if curvature else float("inf")


def _second_derivatives(knots: Curve, spans: NDArray[np.float64], closed: bool) -> Curve:
    count = len(spans)
    row, previous = np.arange(count), np.roll(spans, 1)
    slopes = np.diff(knots, axis=0) / spans[:, None]
    system = np.diag(2 * (previous + spans))
    system[row, row - 1] += previous
    system[row, (row + 1) % count] += spans
    turns = 6 * (slopes - np.roll(slopes, 1, axis=0))
    bends = np.zeros_like(knots)
    first = 0 if closed else 1  # an open curve runs straight at both ends
    bends[first:-1] = np.linalg.solve(system[first:, first:], turns[first:])
    bends[-1] = bends[0]
    return bends
