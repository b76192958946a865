"""Where curves cross, and whether an eye can follow them there. Curves are evenly and finely spaced."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pixelproof.kit.draw.curves import Curve, distances_along, tightest_radius
from pixelproof.kit.draw.graphs import groups

_LEAST_ANGLE = 42  # degrees, at a crossing
_LEAST_SLANT = 24  # degrees, between any two stretches that come near each other
_LEAST_GAP = 18
_LEAST_SPACING = 21  # between crossings
_LEAST_RADIUS = 26


@dataclass(frozen=True)
class Crossing:
    point: tuple[float, float]
    curves: tuple[int, int]  # in rising order; equal where a curve crosses itself
    distances: tuple[float, float]  # along each of the two curves
    angle: float  # in degrees, at most 90


class _Segments:
    """The short straight pieces of all curves, with points as complex numbers."""

    def __init__(self, curves: Sequence[Curve]) -> None:
        points = [curve[:, 0] + 1j * curve[:, 1] for curve in curves]
        along = [distances_along(curve) for curve in curves]
        self.start = np.concatenate([each[:-1] for each in points])
        self.step = np.concatenate([np.diff(each) for each in points])
        self.along = np.concatenate([each[:-1] for each in along])
        self.curve = np.repeat(np.arange(len(curves)), [len(each) - 1 for each in points])
        closed = [abs(each[0] - each[-1]) < 1e-6 for each in points]
        self._lap = np.where(closed, [each[-1] for each in along], np.inf)

    def near(self, reach: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The pairs whose middles are within reach, other than neighbours along one curve."""
        first, second = _near_pairs(self.start + self.step / 2, reach)
        apart = np.abs(self.along[first] - self.along[second])
        apart = np.minimum(apart, self._lap[self.curve[first]] - apart)
        strangers = (self.curve[first] != self.curve[second]) | (apart > 1.5 * reach)
        return first[strangers], second[strangers]

    def angles(self, first: NDArray[np.intp], second: NDArray[np.intp]) -> NDArray[np.float64]:
        return np.asarray(90 - np.abs(90 - np.abs(np.angle(self.step[first] / self.step[second], deg=True))))


def _near_pairs(points: NDArray[np.complex128], reach: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    order = np.argsort(points.real, kind="stable")
    x, y, rank = points.real[order], points.imag[order], np.arange(len(points))
    counts = np.searchsorted(x, x + reach) - rank - 1
    left = np.repeat(rank, counts)
    right = np.arange(len(left)) + np.repeat(rank + 1 + counts - np.cumsum(counts), counts)
    level = np.flatnonzero(np.abs(y[left] - y[right]) < reach)
    first, second = order[left[level]], order[right[level]]
    close = np.abs(points[first] - points[second]) < reach
    return np.minimum(first, second)[close], np.maximum(first, second)[close]


def crossings(curves: Sequence[Curve]) -> list[Crossing]:
    """Every crossing, in order of its first curve and then of the distance along that curve."""
    pieces = _Segments(curves)
    first, second = pieces.near(1.01 * np.abs(pieces.step).max())
    offset = (pieces.start[second] - pieces.start[first]).conj()
    turn = (pieces.step[first].conj() * pieces.step[second]).imag
    with np.errstate(divide="ignore", invalid="ignore"):  # parallel pieces never meet
        # Rounded, so that a crossing at the very joint of two pieces falls to exactly one of them.
        shares = np.round((offset * pieces.step[[second, first]]).imag / turn, 9)
    met = ((shares >= 0) & (shares < 1)).all(axis=0)
    pairs, shares = np.stack([first[met], second[met]]), shares[:, met]
    points = pieces.start[pairs[0]] + shares[0] * pieces.step[pairs[0]]
    distances = pieces.along[pairs] + shares * np.abs(pieces.step[pairs])
    columns = points, pieces.curve[pairs].T, distances.T, pieces.angles(*pairs)
    found = [
        Crossing((point.real, point.imag), tuple(which), tuple(where), angle)
        for point, which, where, angle in zip(*(column.tolist() for column in columns), strict=True)
    ]
    return sorted(found, key=lambda crossing: (crossing.curves[0], crossing.distances[0]))


def is_clear(curves: Sequence[Curve], scenery: Sequence[Curve] = ()) -> bool:
    """Whether bends are gentle, crossings steep and well apart, and no two stretches graze each other.

    The curves must be as clear of the scenery, whose own lines may meet as they like.
    """
    if any(tightest_radius(curve) < _LEAST_RADIUS for curve in curves):
        return False
    everything = [*curves, *scenery]
    pieces = _Segments(everything)
    first, second = pieces.near(_LEAST_GAP)
    if (pieces.angles(first, second)[pieces.curve[first] < len(curves)] < _LEAST_SLANT).any():
        return False
    found = [crossing for crossing in crossings(everything) if crossing.curves[0] < len(curves)]
    crowded, _ = _near_pairs(np.array([complex(*each.point) for each in found]), _LEAST_SPACING)
    return not len(crowded) and all(crossing.angle >= _LEAST_ANGLE for crossing in found)


def open_stretches(curves: Sequence[Curve], room: float) -> list[NDArray[np.intp]]:
    """For each curve, the indices of its points that have no other stretch within `room`."""
    pieces = _Segments(curves)
    free = np.ones(len(pieces.curve), bool)
    free[np.concatenate(pieces.near(room + np.abs(pieces.step).max() / 2))] = False
    return [np.flatnonzero(free[pieces.curve == index]) for index in range(len(curves))]


def heaps(count: int, found: Sequence[Crossing]) -> int:
    """Into how many separate heaps these crossings join `count` curves."""
    return len(groups([(curve, curve) for curve in range(count)] + [each.curves for each in found]))
