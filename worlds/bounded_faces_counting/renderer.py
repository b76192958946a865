"""A tangle of loops with gaps cut into it, until the wanted number of areas is left sealed."""

import math
from random import Random
from typing import Any

import numpy as np
from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.crossings import Crossing, crossings, heaps, open_stretches
from pixelproof.kit.draw.curves import Curve, distances_along, resample, spline
from pixelproof.kit.draw.tangle import Controls, Tangle, grow
from pixelproof.kit.palette import BLUE

Scene = dict[str, Any]
Gap = tuple[int, int]  # a loop, and the index of a point on it

# The image's side, the length of the first loop, and the possible counts.
LEVELS = {
    1: (512, 1500, range(3, 7)),
    2: (576, 2200, range(7, 12)),
    3: (672, 3400, range(13, 20)),
    4: (768, 5000, range(23, 31)),
    5: (880, 7000, range(35, 45)),
}
CUT = 2  # points of a loop, 6 pixels apart, on each side of a gap's middle
ROOM = 28  # from a gap's middle to any other stretch, so that no loose end nearly touches one
GAP_SPACING = 50


def sample_scene(seed: int, difficulty: int = 4) -> Scene:
    random = Random(seed)
    size, length, answers = LEVELS[difficulty]
    fewest_crossings = answers.stop + difficulty

    def fill(tangle: Tangle) -> list[Controls] | None:
        # The tangle is grown without regard to the answer, so its ink says nothing of it.
        tangle.add_loop(length)
        while len(found := crossings(tangle.curves)) < fewest_crossings:
            tangle.add_loop(random.uniform(800, 1200))
        if len(found) > 1.3 * fewest_crossings + 5 or heaps(len(tangle.curves), found) > 1:
            return None
        excess = len(found) + 1 - answers[seed % len(answers)]
        gaps = _useful_gaps(random, tangle.curves, found)
        return _cut(tangle.curves, random.sample(gaps, excess)) if len(gaps) >= excess else None

    return {"size": size, "strands": grow(random, size, 24, fill)}


def _useful_gaps(random: Random, loops: list[Curve], found: list[Crossing]) -> list[Gap]:
    """Gaps that each open one area and together cut nothing loose: those off a spanning tree."""
    links: list[tuple[int, int, Gap | None]] = []
    places: list[Curve] = []
    for loop, spots in enumerate(open_stretches(loops, ROOM)):
        stops = sorted(
            (distance, node)
            for node, each in enumerate(found)
            for curve, distance in zip(each.curves, each.distances, strict=True)
            if curve == loop
        )
        next_stop = np.searchsorted([distance for distance, _ in stops], distances_along(loops[loop])[spots])
        for index, (_, node) in enumerate(stops):
            gap, between = None, spots[next_stop % len(stops) == index].tolist()
            if between:
                spot = random.choice(between)
                if all(math.dist(loops[loop][spot], other) >= GAP_SPACING for other in places):
                    gap = loop, spot
                    places.append(loops[loop][spot])
            links.append((stops[index - 1][1], node, gap))
    random.shuffle(links)
    heap, gaps = list(range(len(found))), []
    for one, other, gap in sorted(links, key=lambda link: link[2] is not None):
        if gap and heap[one] == heap[other]:
            gaps.append(gap)
        heap = [heap[one] if each == heap[other] else each for each in heap]
    return gaps


def _cut(loops: list[Curve], gaps: list[Gap]) -> list[Controls]:
    pieces = []
    for number, loop in enumerate(loops):
        cuts, lap = sorted(index for which, index in gaps if which == number), len(loop) - 1
        if not cuts:
            pieces.append(loop)
            continue
        for start, end in zip(cuts, [*cuts[1:], cuts[0] + lap], strict=True):
            pieces.append(loop[np.arange(start + CUT, end - CUT + 1) % lap])
    return [resample(piece, 20).round(1).tolist() for piece in pieces]


def _curve(strand: Controls) -> Curve:
    closed = strand[0] == strand[-1]
    return spline(strand[:-1] if closed else strand, closed, step=8)


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(scene["size"], scene["size"])
    for strand in scene["strands"]:
        canvas.line(_curve(strand), BLUE, 4)
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    """By Euler's formula: areas = crossings - strands with ends + separate heaps of strands."""
    strands = scene["strands"]
    found = crossings([_curve(strand) for strand in strands])
    return str(len(found) - sum(strand[0] != strand[-1] for strand in strands) + heaps(len(strands), found))
