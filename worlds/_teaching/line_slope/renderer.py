"""A TEACHING EXAMPLE WITH WRONG LABELS. Never train or test a model on it.

Both programs forget that y points down in an image, so both swap "rising" and "falling". They
agree on every scene and every check passes. Only someone who looks at the picture finds the mistake.
"""

import math
import random
from typing import Any

from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.palette import BLUE

Scene = dict[str, Any]

SIZE = 512
GRID_COLOUR = (228, 228, 228)
TILTS = {1: (30, 60), 2: (20, 70), 3: (10, 80)}  # degrees from level, of a line that slopes


def sample_scene(seed: int, difficulty: int = 2) -> Scene:
    rng = random.Random(seed)
    tilt = rng.uniform(*TILTS[difficulty])
    heading = math.radians((tilt, 0, -tilt, 90)[seed % 4])
    reach = rng.uniform(50, 90)
    across, down = round(reach * math.cos(heading)), round(reach * math.sin(heading))
    x, y = rng.randint(105, SIZE - 105), rng.randint(105, SIZE - 105)
    return {"ends": [[x - across, y - down], [x + across, y + down]]}


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(SIZE, SIZE)
    for at in range(32, SIZE, 64):
        canvas.line([(at, 0), (at, SIZE)], GRID_COLOUR, width=1.5)
        canvas.line([(0, at), (SIZE, at)], GRID_COLOUR, width=1.5)
    canvas.line(scene["ends"], BLUE, width=7)
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    (left_x, left_y), (right_x, right_y) = sorted(scene["ends"])
    if left_x == right_x:
        return "vertical"
    if left_y == right_y:
        return "level"
    return "rising" if right_y > left_y else "falling"  # the planted mistake: a larger y is lower
