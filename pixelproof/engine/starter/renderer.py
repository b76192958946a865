"""The sampler, the renderer and the forward program."""

import math
import random
from typing import Any

from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.palette import BLACK, BLUE, ORANGE

Scene = dict[str, Any]

SIZE = 512
DOT_RADIUS = 14


def sample_scene(seed: int, difficulty: int = 2) -> Scene:
    """Plain JSON that depends on nothing but the arguments."""
    rng = random.Random(seed)
    middle = [rng.uniform(170, SIZE - 170), rng.uniform(170, SIZE - 170)]
    angle, reach = rng.uniform(0, math.tau), rng.uniform(90, 140)

    def point(along: float, across: float) -> list[float]:
        return [
            round(middle[0] + along * math.cos(angle) - across * math.sin(angle), 1),
            round(middle[1] + along * math.sin(angle) + across * math.cos(angle), 1),
        ]

    # Never a near tie. Consecutive seeds take turns, which balances the answers.
    lean = {1: 40, 2: 28, 3: 18}[difficulty] * (1 if seed % 2 else -1)
    return {"blue": point(reach, 0), "orange": point(-reach, 0), "black": point(lean, rng.uniform(-80, 80))}


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(SIZE, SIZE)
    for name, colour in (("black", BLACK), ("blue", BLUE), ("orange", ORANGE)):
        canvas.disc(scene[name], DOT_RADIUS, colour)
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    """Work the decision out from the geometry; a stored label would hide the sampler's mistakes."""
    return min(("blue", "orange"), key=lambda name: math.dist(scene[name], scene["black"]))
