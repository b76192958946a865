"""Closed cords of one colour, tangled together. Their total length does not depend on their number."""

from random import Random
from typing import Any

from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.cords import draw_cords
from pixelproof.kit.draw.curves import spline
from pixelproof.kit.draw.tangle import Controls, Tangle, grow
from pixelproof.kit.palette import ORANGE

Scene = dict[str, Any]

# The image's side, the total length of cord, and the possible counts.
LEVELS = {
    1: (576, 3000, range(1, 5)),
    2: (640, 4800, range(2, 6)),
    3: (720, 7400, range(2, 7)),
    4: (800, 11000, range(3, 9)),
    5: (920, 15500, range(4, 11)),
}


def sample_scene(seed: int, difficulty: int = 4) -> Scene:
    random = Random(seed)
    size, usual_length, counts = LEVELS[difficulty]
    length = usual_length * random.uniform(0.94, 1.06)

    def fill(tangle: Tangle) -> list[Controls]:
        cords = []
        for left in range(counts[seed % len(counts)], 0, -1):
            share = (length - tangle.length) / left
            cords.append(tangle.add_loop(share * random.uniform(0.8, 1.25) if left > 1 else share))
        return cords

    return {"size": size, "cords": grow(random, size, 24, fill)}


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(scene["size"], scene["size"])
    curves = [spline(cord, closed=True, step=8) for cord in scene["cords"]]
    draw_cords(canvas, curves, [ORANGE] * len(curves))
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    return str(len(scene["cords"]))
