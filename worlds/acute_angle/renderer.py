"""Two arms of unequal length from one vertex, turned any way."""

import math
import random
from typing import Any

from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.palette import BLUE, ORANGE

Scene = dict[str, Any]

SIZE = 512
OFF_SQUARE = {1: (28, 55), 2: (15, 32), 3: (8, 16)}  # degrees either side of a right angle
CLEAR_DEGREES = 6


def sample_scene(seed: int, difficulty: int = 2) -> Scene:
    rng = random.Random(seed)
    opening = math.radians(90 + rng.uniform(*OFF_SQUARE[difficulty]) * (1 if seed % 2 else -1))
    x, y = rng.uniform(170, SIZE - 170), rng.uniform(170, SIZE - 170)
    start = rng.uniform(0, math.tau)
    tips = []
    for heading in (start, start + opening):
        length = rng.uniform(90, 150)
        tips.append([round(x + length * math.cos(heading), 1), round(y + length * math.sin(heading), 1)])
    return {"vertex": [round(x, 1), round(y, 1)], "tips": tips}


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(SIZE, SIZE)
    for tip in sorted(scene["tips"]):
        canvas.line([scene["vertex"], tip], BLUE, width=5)
    canvas.disc(scene["vertex"], 11, ORANGE)
    return canvas.image()


def _degrees(scene: Scene) -> float:
    x, y = scene["vertex"]
    first, second = (math.atan2(tip[1] - y, tip[0] - x) for tip in scene["tips"])
    return abs(math.degrees(math.remainder(first - second, math.tau)))


def analytic_gold(scene: Scene) -> str:
    return "yes" if _degrees(scene) < 90 else "no"


def margin(scene: Scene) -> float:
    """How many degrees an arm must turn to change the answer."""
    return abs(_degrees(scene) - 90)


def is_quarantined(scene: Scene) -> bool:
    return margin(scene) < CLEAR_DEGREES


def latent_symmetries(scene: Scene) -> list[tuple[str, Scene]]:
    return [("arms listed in the other order", {**scene, "tips": scene["tips"][::-1]})]
