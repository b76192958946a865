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
    centre = [rng.uniform(200, SIZE - 200), rng.uniform(200, SIZE - 200)]
    near = rng.uniform(70, 110)
    far = near * {1: 1.6, 2: 1.4, 3: 1.25}[difficulty]
    # Consecutive seeds take turns, which balances the answers.
    distances = (near, far) if seed % 2 else (far, near)
    first = rng.uniform(0, math.tau)
    angles = (first, first + rng.uniform(1, math.tau - 1))
    blue, orange = (
        [centre[0] + distance * math.cos(angle), centre[1] + distance * math.sin(angle)]
        for distance, angle in zip(distances, angles, strict=True)
    )
    return {"black": centre, "blue": blue, "orange": orange}


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(SIZE, SIZE)
    for name, colour in (("black", BLACK), ("blue", BLUE), ("orange", ORANGE)):
        canvas.disc(scene[name], DOT_RADIUS, colour)
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    """Work the decision out from the geometry; a stored label would hide the sampler's mistakes."""
    return min(("blue", "orange"), key=lambda name: math.dist(scene[name], scene["black"]))
