"""Two discs that either overlap a little or lie a little apart."""

import math
import random
from typing import Any

from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.palette import BLUE, ORANGE

Scene = dict[str, Any]

SIZE = 512
GAPS = {1: (14, 30), 2: (8, 16), 3: (5, 9)}  # pixels between the rims, or of overlap
CLEAR_GAP = 3


def sample_scene(seed: int, difficulty: int = 2) -> Scene:
    rng = random.Random(seed)
    radii = rng.uniform(28, 60), rng.uniform(28, 60)
    gap = rng.uniform(*GAPS[difficulty]) * (1 if seed % 2 else -1)
    x, y = rng.uniform(145, SIZE - 145), rng.uniform(145, SIZE - 145)
    heading = rng.uniform(0, math.tau)
    circles = []
    for radius, side, colour in zip(radii, (1, -1), (BLUE, ORANGE), strict=True):
        reach = side * (radius + gap / 2)
        centre = [round(x + reach * math.cos(heading), 1), round(y + reach * math.sin(heading), 1)]
        circles.append({"centre": centre, "radius": round(radius, 1), "colour": list(colour)})
    return {"circles": circles}


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(SIZE, SIZE)
    # Left to right, so that the order of the list leaves no trace in the pixels.
    for circle in sorted(scene["circles"], key=lambda circle: circle["centre"]):
        canvas.disc(circle["centre"], circle["radius"], tuple(circle["colour"]))
    return canvas.image()


def _gap(scene: Scene) -> float:
    first, second = scene["circles"]
    return float(math.dist(first["centre"], second["centre"]) - first["radius"] - second["radius"])


def analytic_gold(scene: Scene) -> str:
    return "touching" if _gap(scene) <= 0 else "apart"


def margin(scene: Scene) -> float:
    """How many pixels a circle must move to change the answer."""
    return abs(_gap(scene))


def is_quarantined(scene: Scene) -> bool:
    return margin(scene) < CLEAR_GAP


def latent_symmetries(scene: Scene) -> list[tuple[str, Scene]]:
    return [("circles listed in the other order", {"circles": scene["circles"][::-1]})]
