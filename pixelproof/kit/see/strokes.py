"""Follows strokes of one width through their crossings, and under the badges that lie on them."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from pixelproof.kit.see.badges import Badge
from pixelproof.kit.see.colour import Mask
from pixelproof.kit.see.skeleton import Branch, branches, thin

_Arm = tuple[int, int]  # a branch's index, and which of its two ends


@dataclass(frozen=True, eq=False)
class Stroke:
    """Everything is listed in order along the stroke."""

    points: NDArray[np.intp]  # (x, y), about a pixel apart except at crossings and badges
    ends: tuple[str, ...]  # the label at each end, or "" for a bare one; empty if the stroke is closed
    crossings: tuple[int, ...]  # each number occurs twice in a drawing, once for each passage
    labels: tuple[str, ...]  # of all its badges, those at the ends included


def strokes(mask: Mask, width: float, badges: Sequence[Badge] = ()) -> list[Stroke]:
    """The strokes, 3 pixels wide or more. Raises ValueError where lines meet other than in an X."""
    discs = np.zeros(mask.shape, np.uint8)
    for badge in badges:
        cv2.circle(discs, np.rint(badge.centre).astype(int).tolist(), round(badge.radius) + 2, 1, cv2.FILLED)
    # Where a stroke meets another or a badge, a lone pixel of paper may be left, which would thin to a ring.
    smooth = cv2.medianBlur(mask | discs, 3) > 0
    lines, nodes = _without_whiskers(smooth, discs > 0, width)
    labels = {nodes.item(round(badge.centre[1]), round(badge.centre[0])): badge.label for badge in badges}
    rings = [Stroke(line.points, (), (), ()) for line in lines if not line.nodes]
    lines = _join_forks([line for line in lines if line.nodes], smooth, width)
    onward = _ways_on(lines)
    passes = _arm_counts(lines)
    unvisited = set(range(len(lines)))
    arms = [(index, end) for index in range(len(lines)) for end in (0, 1)]
    found = []
    for first in sorted(arms, key=lambda arm: arm in onward):  # loose ends first; what is left is closed
        index, end = first
        if index not in unvisited:
            continue
        points, met = [], [] if first in onward else [lines[index].nodes[end]]
        while index in unvisited:
            unvisited.remove(index)
            points.append(lines[index].points[:: -1 if end else 1])
            met.append(lines[index].nodes[1 - end])
            index, end = onward.get((index, 1 - end), first)
        crossed = tuple(node for node in met if passes[node] == 4)
        passed = tuple(labels[node] for node in met if node in labels)
        ends = () if first in onward else (labels.get(met[0], ""), labels.get(met[-1], ""))
        found.append(Stroke(np.concatenate(points), ends, crossed, passed))
    return rings + found


def stroke_from(found: Sequence[Stroke], label: str) -> Stroke:
    """The stroke that has this label at one end, running from that end."""
    for each in found:
        if each.ends[:1] == (label,):
            return each
        if each.ends[1:] == (label,):
            return Stroke(each.points[::-1], each.ends[::-1], each.crossings[::-1], each.labels[::-1])
    raise ValueError(f"No stroke begins at {label}.")


def _arm_counts(lines: list[Branch]) -> Counter[int]:
    return Counter(node for line in lines for node in line.nodes)


def _without_whiskers(mask: Mask, discs: Mask, width: float) -> tuple[list[Branch], NDArray[np.int32]]:
    """Thinning turns a bump on a stroke's edge into a short side branch."""
    skeleton = thin(mask, discs)
    lines, nodes = branches(skeleton)
    arms = _arm_counts(lines)
    whiskers = [
        line.points[1:] if end else line.points[:-1]
        for line in lines
        for end, node in enumerate(line.nodes)
        if arms[node] == 1 and len(line.points) <= width
    ]
    if not whiskers:
        return lines, nodes
    x, y = np.concatenate(whiskers).T
    skeleton[y, x] = False
    return branches(thin(skeleton, discs))


def _join_forks(lines: list[Branch], mask: Mask, width: float) -> list[Branch]:
    """An X mostly thins to two forks with a short bridge between them; this makes them one node."""
    arms, reach = _arm_counts(lines), round(0.75 * width)
    around = np.argwhere(np.hypot(*np.mgrid[-reach : reach + 1, -reach : reach + 1]) <= reach) - reach

    def ink_at_middle(line: Branch) -> int:
        x, y = (around + line.points[len(line.points) // 2]).T
        return int(mask.take(x + y * mask.shape[1], mode="clip").sum())

    short = [line for line in lines if len(line.points) < 2.5 * width and len(set(line.nodes)) == 2]
    joined: dict[int, int] = {}
    bridges = set()
    # The stretch between two near crossings can be as short as a bridge, but less ink lies around it.
    for line in sorted(short, key=ink_at_middle, reverse=True):
        if all(arms[node] == 3 and node not in joined for node in line.nodes):
            joined |= dict.fromkeys(line.nodes, line.nodes[0])
            bridges.add(line)
    kept = [line for line in lines if line not in bridges]
    return [Branch(line.points, tuple(joined.get(node, node) for node in line.nodes)) for line in kept]


def _ways_on(lines: list[Branch]) -> dict[_Arm, _Arm]:
    """For each arm of a node, the arm opposite, by which a stroke carries on."""
    tips: dict[int, dict[_Arm, complex]] = defaultdict(dict)
    for index, line in enumerate(lines):
        inward = min(4, len(line.points) - 1)
        for end, point in enumerate((line.points[inward], line.points[-1 - inward])):
            tips[line.nodes[end]][index, end] = complex(*point.tolist())
    onward: dict[_Arm, _Arm] = {}
    for arms in tips.values():
        middle = sum(arms.values()) / len(arms)
        if len(arms) not in (1, 2, 4):
            raise ValueError(f"{len(arms)} lines meet near ({middle.real:.0f}, {middle.imag:.0f}).")
        if len(arms) > 1:
            bearings = {
                arm: math.atan2((tip - middle).imag, (tip - middle).real) for arm, tip in arms.items()
            }
            order = sorted(arms, key=bearings.__getitem__)
            onward |= {arm: order[place - len(order) // 2] for place, arm in enumerate(order)}
    return onward
