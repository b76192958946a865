"""Two blue striped discs a short way apart, among grey ones whose stripes run every way."""

import itertools
import math
from typing import Any

import numpy as np
from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.diagram import polar
from pixelproof.kit.draw.scatter import scatter
from pixelproof.kit.palette import BLUE, SKY

Scene = dict[str, Any]

SIZE, RADIUS = 896, 36
DISCS = {1: 20, 2: 45, 3: 75}
APART = 215  # room for another disc between the two, so that their stripes cannot be compared edge to edge
PERIODS = {1: (12,), 2: (10, 12, 14), 3: (8, 11, 14, 17)}
GREYS = ((215, 215, 215), (120, 120, 120))


def sample_scene(seed: int, difficulty: int = 2) -> Scene:
    rng = np.random.default_rng(seed)
    places = scatter(rng, [RADIUS] * DISCS[difficulty], (12, 12, SIZE - 12, SIZE - 12), gap=10)
    discs: list[dict[str, Any]] = [
        {
            "at": at,
            "tilt": int(rng.integers(180)),
            "period": int(rng.choice(PERIODS[difficulty])),
            "blue": False,
        }
        for at in places
    ]
    first, second = min(
        itertools.combinations(discs, 2),
        key=lambda pair: abs(math.dist(pair[0]["at"], pair[1]["at"]) - APART),
    )
    first["blue"] = second["blue"] = True
    second["tilt"] = (first["tilt"] + 30 * (seed % 4) * int(rng.choice([-1, 1]))) % 180
    return {"discs": discs}


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(SIZE, SIZE)
    for disc in scene["discs"]:
        ground, stripe = (SKY, BLUE) if disc["blue"] else GREYS
        canvas.disc(disc["at"], RADIUS, ground)
        reach = (RADIUS - 3) // disc["period"]
        for index in range(-reach, reach + 1):
            spread = math.degrees(math.acos(index * disc["period"] / (RADIUS - 2)))
            ends = [polar(disc["at"], RADIUS - 2, disc["tilt"] + 90 + side * spread) for side in (-1, 1)]
            canvas.line(ends, stripe, width=4)
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    first, second = (disc["tilt"] for disc in scene["discs"] if disc["blue"])
    return str(round(abs(math.remainder(first - second, 180))))
