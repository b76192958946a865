"""Grows smooth curves into a tangle that an eye can still follow."""

from collections.abc import Callable, Sequence
from random import Random
from typing import TypeVar

import numpy as np

from pixelproof.kit.draw._headings import STEP, HeadingMap, Path
from pixelproof.kit.draw._moves import HEADINGS, Pose, open_plans
from pixelproof.kit.draw._route import route
from pixelproof.kit.draw.crossings import is_clear
from pixelproof.kit.draw.curves import Curve, distances_along, resample, spline

Controls = list[list[float]]
_Result = TypeVar("_Result")

_TRIES = 20
_CONTROL_SPACING = 24
_STUB = 42  # how far a strand's ends stick out into the margin
_END_SPACING = 70


class _CrowdedError(ValueError):
    pass


class Tangle:
    """Curves on a square, inside its margin. `grow` hands one out."""

    def __init__(self, random: Random, size: int, margin: int) -> None:
        self.curves: list[Curve] = []
        self.scenery: list[Curve] = []
        self._random, self._size, self._margin = random, size, margin
        self._taken = HeadingMap(size, margin)
        self._ends: list[complex] = []
        low, high = margin + 30, size - margin - 30
        self._sights = [complex(random.uniform(low, high), random.uniform(low, high)) for _ in range(200)]

    @property
    def length(self) -> float:
        return float(sum(distances_along(curve)[-1] for curve in self.curves))

    def avoid_disc(self, centre: Sequence[float], radius: float) -> None:
        self._taken.block(complex(*centre), radius)

    def avoid_line(self, line: Curve) -> None:
        """Adds a line to the scenery: later curves cross it steeply or keep their distance."""
        self.scenery.append(resample(line, STEP))
        self._taken.mark([complex(x, y) for x, y in self.scenery[-1].tolist()])

    def add_loop(self, length: float) -> Controls:
        """Adds a closed curve of roughly this length (700 or more); returns its spline's control points."""
        for _ in range(_TRIES):
            start = self._roomy_pose()
            path = route(self._taken, start, start, length, self._sights, self._random, lambda _: True)
            if path is not None:
                controls = _controls(path)[:-1]
                self.curves.append(spline(controls, closed=True, step=STEP))
                return controls
        raise _CrowdedError

    def add_strand(self, length: float, wanted: Callable[[Curve], bool] = lambda _: True) -> Controls:
        """The same for a curve whose ends lie in the margin (of 64 or more), with room for a badge."""
        for _ in range(_TRIES):
            start = self._port(self._ends)
            end = self._port([*self._ends, start.point])
            goal = end.turned_round()
            path = route(
                self._taken, start, goal, length, self._sights, self._random, lambda p: wanted(_xy(p))
            )
            if path is not None:
                first, last = (port.point - _STUB * port.direction for port in (start, end))
                controls = _controls(np.concatenate([[first], path, [last]]))
                self.curves.append(spline(controls, step=STEP))
                self._ends += [start.point, end.point]
                return controls
        raise _CrowdedError

    def _has_room(self, pose: Pose) -> bool:
        return len(open_plans(self._taken, pose)) > 60

    def _roomy_pose(self) -> Pose:
        for _ in range(200):
            pose = Pose(self._random.choice(self._sights), self._random.randrange(HEADINGS))
            if self._has_room(pose) and self._has_room(pose.turned_round()):
                return pose
        raise _CrowdedError

    def _port(self, others: list[complex]) -> Pose:
        """A free place on the margin's inner edge, facing inwards."""
        half, middle = self._size / 2 - self._margin - 2, complex(self._size, self._size) / 2
        for _ in range(200):
            side = self._random.randrange(4)
            point = middle + complex(-half, self._random.uniform(40 - half, half - 40)) * 1j**side
            pose = Pose(point, round(side * HEADINGS / 4 + self._random.uniform(-1, 1)) % HEADINGS)
            if all(abs(point - other) > _END_SPACING for other in others) and self._has_room(pose):
                return pose
        raise _CrowdedError


def grow(random: Random, size: int, margin: int, fill: Callable[[Tangle], _Result | None]) -> _Result:
    """Has `fill` add curves to fresh tangles, until one is clear and it returns something other than None."""
    for _ in range(100):
        tangle = Tangle(random, size, margin)
        try:
            result = fill(tangle)
        except _CrowdedError:
            continue
        if result is not None and is_clear(tangle.curves, tangle.scenery):
            return result
    raise ValueError("No clear tangle was found: ask for less curve or a larger square.")


def _xy(path: Path) -> Curve:
    return np.column_stack([path.real, path.imag])


def _controls(path: Path) -> Controls:
    controls: Controls = resample(_xy(path), _CONTROL_SPACING).round(1).tolist()
    return controls
