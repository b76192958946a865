"""A map of lettered zones with winding borders, and black curves that wander across it."""

from itertools import groupby
from random import Random
from typing import Any

import cv2
import numpy as np
from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.cords import draw_badge
from pixelproof.kit.draw.curves import spline
from pixelproof.kit.draw.tangle import Tangle, grow
from pixelproof.kit.draw.zones import divide
from pixelproof.kit.palette import BLACK, BLUE, GREEN, TINTS, WHITE

Scene = dict[str, Any]

# The image's side, the number of zones, the number of curves and the length of each.
LEVELS = {
    1: (640, 5, 1, 1200),
    2: (704, 7, 2, 1400),
    3: (784, 9, 2, 2100),
    4: (880, 12, 3, 2500),
    5: (976, 14, 3, 3400),
}
RIM = 52  # of white around the map
LETTERS = "ABCDEFGHJKLMNP"


def sample_scene(seed: int, difficulty: int = 4) -> Scene:
    random = Random(seed)
    size, count, curves, length = LEVELS[difficulty]

    def fill(tangle: Tangle) -> Scene:
        land = divide(random, count, RIM, size - RIM)
        for border in land.borders:
            tangle.avoid_line(border)
            # Where three zones meet, or two meet the rim, it would be hard to say which are entered.
            tangle.avoid_disc(border[0], 40)
            tangle.avoid_disc(border[-1], 40)
        zones: dict[str, dict[str, Any]] = {}
        letters = random.sample(LETTERS[:count], count)
        for letter, outline, middle, tint in zip(
            letters, land.outlines, land.middles, land.tints, strict=True
        ):
            tangle.avoid_disc(middle, 32)
            zones[letter] = {"outline": outline, "middle": middle, "tint": tint}
        paths = [tangle.add_strand(length) for _ in range(curves)]
        return {"size": size, "zones": zones, "curves": random.sample(paths, curves)}

    return grow(random, size, RIM + 18, fill)


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(scene["size"], scene["size"])
    zones = sorted(scene["zones"].items())
    for _, zone in zones:
        canvas.polygon(zone["outline"], TINTS[zone["tint"]])
    for letter, zone in zones:
        canvas.line(zone["outline"], WHITE, 4, closed=True)
        draw_badge(canvas, zone["middle"], letter, BLUE)
    for curve in scene["curves"]:
        canvas.line(spline(curve, step=8), BLACK, 4)
    draw_badge(canvas, scene["curves"][0][0], "S", GREEN)
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    outlines = {letter: np.array(zone["outline"], np.float32) for letter, zone in scene["zones"].items()}
    visited = [
        letter
        for point in spline(scene["curves"][0], step=6).tolist()
        for letter, outline in outlines.items()
        if cv2.pointPolygonTest(outline, point, measureDist=False) > 0
    ]
    return ", ".join(letter for letter, _ in groupby(visited))
