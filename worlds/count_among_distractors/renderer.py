"""Blue triangles among shapes that share either their colour or their form."""

import math
import random
from typing import Any

from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.palette import BLUE, ORANGE

Scene = dict[str, Any]

SIZE = 512
SHAPES = {1: 16, 2: 28, 3: 44}
COLOURS = {"blue": BLUE, "orange": ORANGE}
AREA = 520  # of every shape, so that ink says nothing of the answer
GRID = 8
CELL = 60
JITTER = 7


def sample_scene(seed: int, difficulty: int = 2) -> Scene:
    rng = random.Random(seed)
    targets = 1 + seed % 7
    # Whatever the answer, half of the shapes are blue and half are triangles.
    others = SHAPES[difficulty] // 2 - targets
    kinds = [("blue", 3), ("orange", 4)] * targets + [("blue", 4), ("orange", 3)] * others
    shapes = []
    for (colour, sides), cell in zip(kinds, rng.sample(range(GRID**2), len(kinds)), strict=True):
        centre = [
            round(SIZE / 2 + (index - (GRID - 1) / 2) * CELL + rng.uniform(-JITTER, JITTER), 1)
            for index in divmod(cell, GRID)
        ]
        shapes.append({"colour": colour, "sides": sides, "centre": centre, "turn": rng.randrange(360)})
    return {"shapes": shapes}


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(SIZE, SIZE)
    for shape in scene["shapes"]:
        (x, y), sides = shape["centre"], shape["sides"]
        radius = math.sqrt(2 * AREA / (sides * math.sin(math.tau / sides)))
        headings = [math.radians(shape["turn"] + 360 * corner / sides) for corner in range(sides)]
        corners = [(x + radius * math.cos(heading), y + radius * math.sin(heading)) for heading in headings]
        canvas.polygon(corners, COLOURS[shape["colour"]])
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    return str(sum(shape["colour"] == "blue" and shape["sides"] == 3 for shape in scene["shapes"]))


def latent_symmetries(scene: Scene) -> list[tuple[str, Scene]]:
    return [("shapes listed in the other order", {"shapes": scene["shapes"][::-1]})]
