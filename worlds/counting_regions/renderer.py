"""An island of winding territories. Gaps in some borders join territories into fewer regions.

The territories are grown on a honeycomb, which keeps borders well apart, and then bent out of shape.
"""

import cmath
import math
import random
from itertools import pairwise
from typing import Any

from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.curves import resample, spline
from pixelproof.kit.draw.graphs import groups, grow_forest, neighbours_of, trails
from pixelproof.kit.palette import BLACK

Scene = dict[str, Any]
Key = tuple[int, int]  # a cell or a corner of the honeycomb

SIZE = 960
LAND = (247, 238, 214)
DOT_STEP = 8
LEAST_GAP = 30
CORNERS = [(0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1), (0, -2)]
# The side of a cell, the numbers of territories, and the numbers of regions. The first two set the amount of
# ink, and are drawn without regard to the answer.
LEVELS = {
    1: (62, range(7, 10), range(3, 7)),
    2: (50, range(11, 15), range(5, 11)),
    3: (41, range(17, 22), range(8, 16)),
    4: (34, range(25, 31), range(12, 22)),
    5: (30, range(35, 43), range(18, 31)),
}


def sample_scene(seed: int, difficulty: int = 4) -> Scene:
    rng = random.Random(seed)
    side, territories, regions = LEVELS[difficulty]
    count = rng.choice(territories)
    for _ in range(200):
        places, edges = _honeycomb(rng, side)
        neighbours = neighbours_of(cells for cells in edges.values() if len(cells) == 2)
        trees = grow_forest(rng, neighbours, rng.sample(list(neighbours), count), winding=0.85)
        if min(map(len, trees)) < 1:
            continue
        owners = {cell: index for index, tree in enumerate(trees) for link in tree for cell in link}
        sides = {edge: [owners[cell] for cell in cells] for edge, cells in edges.items()}
        (coast,) = trails(edge for edge, pair in sides.items() if len(pair) == 1)
        borders = {edge: pair for edge, pair in sides.items() if len(set(pair)) == 2}
        for line in [coast, coast, *trails(borders)]:
            _smooth(places, line)
        wide = [(a, b) for a, b in borders if abs(places[a] - places[b]) >= LEAST_GAP]
        region_of = list(range(count))
        for edge in rng.sample(wide, len(wide)):
            kept, joined = (region_of[territory] for territory in borders[edge])
            if kept != joined:
                del borders[edge]
                region_of = [kept if region == joined else region for region in region_of]
            if len(set(region_of)) == regions[seed % len(regions)]:
                points = {key: [round(at.real, 1), round(at.imag, 1)] for key, at in places.items()}
                return {
                    "coast": [points[key] for key in coast],
                    "borders": [
                        {"points": [points[key] for key in line], "dotted": rng.random() < 0.5}
                        for line in trails(borders)
                    ],
                }
    raise ValueError("No island had room for its gaps.")


def _honeycomb(
    rng: random.Random, side: float
) -> tuple[dict[Key, complex], dict[tuple[Key, Key], list[Key]]]:
    """Where each corner lies once it is bent, and the one or two cells beside each edge."""
    turn = cmath.rect(1, rng.uniform(0, math.tau))
    waves = [(cmath.rect(0.8 / side, rng.uniform(0, math.tau)), rng.uniform(0, math.tau)) for _ in range(3)]

    def place(x: int, y: int) -> complex:
        return complex(x * math.sqrt(3), y) * side / 2 * turn

    reach = math.ceil(SIZE / side / 2)
    edges: dict[tuple[Key, Key], list[Key]] = {}
    for row in range(-reach, reach):
        for column in range(-reach, reach):
            x, y = 2 * column + row % 2, 3 * row
            if place(x, y).real ** 4 + place(x, y).imag ** 4 < (SIZE / 2 - 1.2 * side - 10) ** 4:
                for a, b in pairwise((x + across, y + down) for across, down in CORNERS):
                    edges.setdefault((min(a, b), max(a, b)), []).append((x, y))
    places = {}
    for key in neighbours_of(edges):
        at = place(*key)
        for wave, phase in waves:  # each slides rows past one another, which keeps every cell's area
            at += 0.25 * side * 1j * wave / abs(wave) * math.sin((at * wave.conjugate()).real + phase)
        places[key] = at + complex(SIZE, SIZE) / 2 + cmath.rect(0.12 * side, rng.uniform(0, math.tau))
    return places, edges


def _smooth(places: dict[Key, complex], line: list[Key]) -> None:
    """Irons the honeycomb's zigzag out of a line. The ends of an open line stay where they are."""
    keys = [line[-2], *line] if line[0] == line[-1] else line
    triples = zip(keys, keys[1:], keys[2:], strict=False)
    places.update({b: 0.6 * places[b] + 0.2 * (places[a] + places[c]) for a, b, c in triples})


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(SIZE, SIZE)
    coast = spline(scene["coast"][:-1], closed=True, step=5)
    canvas.polygon(coast, LAND)
    canvas.line(coast, BLACK, width=4)
    for border in scene["borders"]:
        points = border["points"]
        curve = spline(points[:-1], closed=True) if points[0] == points[-1] else spline(points)
        if border["dotted"]:
            for dot in resample(curve, DOT_STEP).tolist():
                canvas.disc(dot, 1.8, BLACK)
        else:
            canvas.line(curve, BLACK, width=3)
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    """Euler's formula: lines that meet only at their points enclose edges - points + pieces regions."""
    lines = [scene["coast"], *(border["points"] for border in scene["borders"])]
    edges = [edge for line in lines for edge in pairwise(map(tuple, line))]
    return str(len(edges) - len(neighbours_of(edges)) + len(groups(edges)))
