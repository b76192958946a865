"""A map of the headings that a new curve may not take at each pixel. Points are complex numbers."""

import cmath
import math
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

Path = NDArray[np.complex128]
Bits = NDArray[np.int32]
Patch = tuple[tuple[slice, slice], Bits]

STEP = 6  # between the points of a path
_BINS = 30  # one bit for every 6 degrees of a half turn
_EVERY = (1 << _BINS) - 1
_SPINE = 1 << _BINS  # set on a curve itself, so that the next one knows when it crosses
_GAP = 22
_REACH = _GAP + STEP // 2
_SIDE = 2 * _REACH + 1
_PAD = 2 * _REACH


def bits(angles: NDArray[np.float64]) -> Bits:
    return 1 << np.rint(angles * (_BINS / np.pi)).astype(np.int32) % _BINS


@cache
def _stamp(heading: int | None) -> Bits:
    """What two points of a path forbid around their middle; around a crossing (None), everything."""
    y, x = np.mgrid[-_REACH : _REACH + 1, -_REACH : _REACH + 1]
    stamp = np.zeros((_SIDE, _SIDE), np.int32)
    if heading is None:
        stamp[np.hypot(x, y) <= _REACH] = _EVERY
        return stamp
    half = cmath.rect(STEP / 2, heading * math.pi / _BINS)
    distance = np.minimum(np.abs(x + 1j * y - half), np.abs(x + 1j * y + half))
    for radius, spread in ((_GAP, 5), (8, 8)):
        stamp[distance <= radius] = sum(1 << (heading + off) % _BINS for off in range(-spread, spread + 1))
    stamp[distance <= 4.4] |= _SPINE
    return stamp


def _corner(point: complex) -> tuple[int, int]:
    return round(point.imag) + _PAD - _REACH, round(point.real) + _PAD - _REACH


class HeadingMap:
    def __init__(self, size: int, margin: int) -> None:
        self.stride = size + 2 * _PAD
        self._cells = np.full((self.stride, self.stride), _EVERY, np.int32)
        inside = slice(_PAD + margin, _PAD + size - margin + 1)
        self._cells[inside, inside] = 0

    def allows(self, origin: complex, offsets: NDArray[np.intp], headings: Bits) -> NDArray[np.intp]:
        """The columns of offsets (x + y * stride) from the origin in which no heading is forbidden."""
        base = round(origin.real) + _PAD + (round(origin.imag) + _PAD) * self.stride
        # An offset may wrap or be clipped, but only after its path has run into the forbidden margin.
        clashes = np.bitwise_or.reduce(self._cells.take(offsets + base, mode="clip") & headings)
        return np.flatnonzero(clashes == 0)

    def crowding(self, point: complex) -> int:
        """How much of the point's neighbourhood is in use, from 0 to 400."""
        x, y = round(point.real) + _PAD, round(point.imag) + _PAD
        return int(np.count_nonzero(self._cells[y - 60 : y + 60 : 6, x - 60 : x + 60 : 6]))

    def block(self, centre: complex, radius: float) -> None:
        cv2.circle(
            self._cells, (round(centre.real) + _PAD, round(centre.imag) + _PAD), round(radius), _EVERY, -1
        )

    def mark(self, points: list[complex]) -> Patch:
        """Records a stretch of a path, two points at a time. `restore` undoes that."""
        corners = [_corner(point) for point in points]
        rows, columns = zip(*corners, strict=True)
        window = np.s_[min(rows) : max(rows) + _SIDE, min(columns) : max(columns) + _SIDE]
        patch = window, self._cells[window].copy()
        stamps = [
            (y, x, _stamp(None)) for y, x in corners if self._cells.item(y + _REACH, x + _REACH) & _SPINE
        ]
        for first, second in zip(points[::2], points[1::2], strict=False):
            heading = round(cmath.phase(second - first) * _BINS / math.pi) % _BINS
            stamps.append((*_corner((first + second) / 2), _stamp(heading)))
        for y, x, stamp in stamps:
            self._cells[y : y + _SIDE, x : x + _SIDE] |= stamp
        return patch

    def restore(self, patch: Patch) -> None:
        self._cells[patch[0]] = patch[1]
