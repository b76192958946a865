"""The short, smooth moves from which tangled curves are made, tabulated three moves ahead."""

import cmath
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pixelproof.kit.draw._headings import STEP, Bits, HeadingMap, Path, bits

HEADINGS = 30  # every move ends on one of these, which keeps the tables finite
MOVE = 8  # steps
SHARPEST = 1 / 38
_TURN = 2 * np.pi / HEADINGS
PLANS = np.array(
    list(product(range(-3, 4), repeat=3))
)  # the curvature after each move, in thirds of SHARPEST
_PROBED = [*range(MOVE), *range(MOVE + 1, 3 * MOVE, 2)]


class Pose(NamedTuple):
    point: complex
    heading: int
    bend: int = 0

    @property
    def direction(self) -> complex:
        return cmath.rect(1, _TURN * self.heading)

    def turned_round(self) -> "Pose":
        return Pose(self.point, (self.heading + HEADINGS // 2) % HEADINGS, -self.bend)


@dataclass(frozen=True, eq=False)
class Outlook:
    """Where each plan (a column) leads, setting out from the origin along the x axis."""

    points: Path
    directions: Path
    effort: NDArray[np.float64]


@cache
def outlook(bend: int) -> Outlook:
    knots = np.vstack([np.full(len(PLANS), bend), PLANS.T])
    share = (np.arange(MOVE)[:, None] + 0.5) / MOVE
    turns = np.vstack(knots[:-1, None] * (1 - share) + knots[1:, None] * share) * 2 * _TURN / MOVE
    angles = turns.cumsum(axis=0)
    points = (STEP * np.exp(1j * (angles - turns / 2))).cumsum(axis=0)
    # Changing the bend costs more than holding it, which gives sweeping arcs rather than wiggles.
    effort = 2.0 * (PLANS**2).sum(axis=1) + 7 * (np.diff(knots, axis=0) ** 2).sum(axis=0)
    return Outlook(points, np.exp(1j * angles), effort)


def offsets(points: Path, stride: int) -> NDArray[np.intp]:
    return np.asarray(np.rint(points.real) + np.rint(points.imag) * stride, np.intp)


@cache
def _probes(bend: int, heading: int, stride: int) -> tuple[NDArray[np.intp], Bits]:
    ahead, turn = outlook(bend), Pose(0, heading).direction
    return offsets(ahead.points[_PROBED] * turn, stride), bits(np.angle(ahead.directions[_PROBED] * turn))


def open_plans(taken: HeadingMap, pose: Pose) -> NDArray[np.intp]:
    return taken.allows(pose.point, *_probes(pose.bend, pose.heading, taken.stride))


def advance(pose: Pose, plan: int) -> tuple[list[complex], Pose]:
    """The points of the plan's first move, and the pose after it."""
    points = (pose.point + outlook(pose.bend).points[:MOVE, plan] * pose.direction).tolist()
    bend = PLANS.item(plan, 0)
    return points, Pose(points[-1], (pose.heading + pose.bend + bend) % HEADINGS, bend)
