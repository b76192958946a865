"""Coloured blots in twos and threes, and some alone. Outlines recur in other colours, and as near misses."""

from collections import Counter
from itertools import product
from typing import Any

import numpy as np
from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.likeness import Figure, distinct
from pixelproof.kit.draw.outlines import outline_curve, outline_family
from pixelproof.kit.draw.scatter import scatter
from pixelproof.kit.palette import BLACK, BLUE, ORANGE

WIDTH, HEIGHT = 1024, 900
COLOURS = (BLUE, ORANGE, BLACK)
# Shapes, their radius, the drops in each, families, outlines in a family, and the possible answers.
LEVELS = {
    1: (10, 84, 6, 4, 1, range(1, 6)),
    2: (16, 74, 7, 3, 2, range(1, 7)),
    3: (25, 64, 8, 4, 2, range(2, 9)),
    4: (36, 58, 9, 3, 3, range(3, 11)),
    5: (48, 52, 10, 3, 4, range(4, 13)),
}


def sample_scene(seed: int, difficulty: int = 4) -> dict[str, Any]:
    rng = np.random.default_rng([seed, difficulty, *b"attribute_group_counting"])
    total, radius, drops, families, members, answers = LEVELS[difficulty]
    outlines = _outlines(rng, radius, drops, families, members)
    kinds = list(product(range(len(outlines)), range(len(COLOURS))))
    rng.shuffle(kinds)
    sizes = _group_sizes(rng, total, alone=answers[seed % len(answers)])
    shown = [kinds[group] for group, size in enumerate(sizes) for _ in range(size)]
    places = scatter(rng, [radius] * total, (12, 12, WIDTH - 12, HEIGHT - 12), gap=6)
    return {
        "outlines": outlines,
        "shapes": [
            {"outline": outline, "colour": colour, "at": at}
            for (outline, colour), at in zip(shown, places, strict=True)
        ],
    }


def _outlines(
    rng: np.random.Generator, radius: float, drops: int, families: int, members: int
) -> list[Figure]:
    """Families of near misses. Outlines of different families are kept as far apart as those of one."""
    least = radius / 4
    candidates = (
        (outline, outline_curve(outline))
        for _ in range(10 * families)
        for outline in outline_family(rng, members, radius=radius, drops=drops, least=least)
    )
    return distinct(candidates, families * members, least)


def _group_sizes(rng: np.random.Generator, total: int, alone: int) -> list[int]:
    """Some groups are threes, or the answer would always be as odd or even as the total."""
    rest = total - alone
    threes = int(rng.choice(range(rest % 2, min(rest // 3, 4) + 1, 2)))
    return [1] * alone + [3] * threes + [2] * ((rest - 3 * threes) // 2)


def render(scene: dict[str, Any]) -> Image.Image:
    curves = [outline_curve(outline) for outline in scene["outlines"]]
    canvas = Canvas(WIDTH, HEIGHT)
    for shape in scene["shapes"]:
        canvas.polygon(curves[shape["outline"]] + shape["at"], COLOURS[shape["colour"]])
    return canvas.image()


def analytic_gold(scene: dict[str, Any]) -> str:
    groups = Counter((shape["outline"], shape["colour"]) for shape in scene["shapes"])
    return str(sum(size == 1 for size in groups.values()))
