"""Steers one wandering curve between those already laid: a depth-first search over smooth moves."""

from collections.abc import Callable
from random import Random

import numpy as np
from numpy.typing import NDArray

from pixelproof.kit.draw._headings import STEP, HeadingMap, Patch, Path, bits
from pixelproof.kit.draw._moves import MOVE, PLANS, SHARPEST, Pose, advance, offsets, open_plans, outlook

_LAG = 5  # steps left unmarked behind the tip, which would otherwise stand in its own way
_T = np.linspace(0, 1, 33)[:, None]
_BLEND, _LEAVE, _ARRIVE = _T**2 * (3 - 2 * _T), 1.1 * _T * (1 - _T) ** 2, 1.1 * _T**2 * (_T - 1)


def _landing(taken: HeadingMap, pose: Pose, plans: NDArray[np.intp], goal: Pose) -> list[complex]:
    """The way to the goal by one of the plans and then a gentle cubic; empty if there is none."""
    ahead = outlook(pose.bend)
    starts = pose.point + ahead.points[-1, plans] * pose.direction
    outs = ahead.directions[-1, plans] * pose.direction
    chords = goal.point - starts
    # A cubic bends most at its ends, by about this much. Few plans are worth working out in full.
    leaving, arriving = np.angle(outs * chords.conj()), np.angle(goal.direction * chords.conj())
    strain = (3 * np.abs(leaving + arriving) + np.abs(leaving - arriving)) / np.abs(chords)
    likely = ((strain < SHARPEST) & (np.abs(chords) < 200)).nonzero()[0]
    if not len(likely):
        return []
    chords, plans = chords[likely], plans[likely]
    cubics = (
        starts[likely] + chords * _BLEND + np.abs(chords) * (outs[likely] * _LEAVE + goal.direction * _ARRIVE)
    )
    steps = cubics[1:] - cubics[:-1]
    gentle = (np.abs(np.angle(steps[1:] * steps[:-1].conj())) < SHARPEST * np.abs(steps[1:])).all(axis=0)
    # A loop ends where its own first steps are marked, so the last stretch cannot be checked here.
    headings = bits(np.angle(steps)) * (np.abs(cubics[1:] - goal.point) > _LAG * STEP)
    free = taken.allows(0, offsets(cubics[1:], taken.stride), headings)
    free = free[gentle[free]]
    if not len(free):
        return []
    best = free[(ahead.effort[plans[free]] + 4000 * strain[likely[free]]).argmin()]
    along = np.concatenate([[0], np.abs(steps[:, best]).cumsum()])
    cubic = np.interp(np.arange(STEP, along[-1] - STEP / 2, STEP), along, cubics[:, best])
    return [
        *(pose.point + ahead.points[:, plans[best]] * pose.direction).tolist(),
        *cubic.tolist(),
        goal.point,
    ]


def _choices(pose: Pose, plans: NDArray[np.intp], aim: complex) -> list[int]:
    """The best plan towards the aim, preceded by the best that begins with another move."""
    if not len(plans):
        return []
    ahead = outlook(pose.bend)
    cost = np.abs(ahead.points[-1].take(plans) - (aim - pose.point) / pose.direction) + ahead.effort.take(
        plans
    )
    best = plans.item(cost.argmin())
    cost[PLANS[:, 0].take(plans) == PLANS.item(best, 0)] = np.inf
    second = cost.argmin()
    return [best] if cost[second] == np.inf else [plans.item(second), best]


def route(
    taken: HeadingMap,
    start: Pose,
    goal: Pose,
    length: float,
    sights: list[complex],
    random: Random,
    wanted: Callable[[Path], bool],
) -> Path | None:
    """Finds and marks a wanted path of roughly this length, by way of the emptier of the sights."""
    path, pose, aim = [start.point], start, start.point
    trail: list[tuple[Pose, list[int], Patch]] = []
    for _ in range(25 + round(length / 25)):
        plans = open_plans(taken, pose)
        distance = abs(pose.point - goal.point)
        spare = length - len(path) * STEP - distance
        if spare < 200:
            aim = goal.point - 110 * goal.direction
            if distance < 320 and (landing := _landing(taken, pose, plans, goal)):
                if not wanted(whole := np.array(path + landing)):
                    break
                taken.mark(path[-_LAG:] + landing[:-1])
                return whole
        elif abs(aim - pose.point) < 130 or random.random() < 0.08:
            aim = min(random.sample(sights, 6), key=taken.crowding)
        choices = _choices(pose, plans, aim) if spare > -450 else []
        while not choices and trail:
            pose, choices, patch = trail.pop()
            taken.restore(patch)
            del path[-MOVE:]
        if not choices:
            break
        points, after = advance(pose, choices.pop())
        path += points
        trail.append((pose, choices, taken.mark(path[-_LAG - MOVE : -_LAG])))
        pose = after
    for _, _, patch in reversed(trail):
        taken.restore(patch)
    return None
