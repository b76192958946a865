"""Numbered strips of crossing wires. Any order joins up, so only the numbers tell the right one."""

import random
from typing import Any

from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.palette import BLUE

Scene = dict[str, Any]

WIDTH, HEIGHT = 1000, 640
ROWS = "ABCDE"
START = ROWS.index("C")
STRIPS = {1: 3, 2: 4, 3: 6}
PAPER = (228, 234, 240)
GUIDE = (200, 200, 200)
MARGIN, GAP = 60, 28


def sample_scene(seed: int, difficulty: int = 2) -> Scene:
    rng = random.Random(seed)
    count = STRIPS[difficulty]
    for _ in range(2000):
        numbers = rng.sample(range(1, count + 1), count)
        strips = [{"number": number, "wires": rng.sample(range(5), 5)} for number in numbers]
        # Following the strips as they lie must give a wrong answer.
        if analytic_gold({"strips": strips}) == ROWS[seed % 5] != _follow(strips):
            return {"strips": strips}
    raise ValueError("No set of strips has the wanted answer.")


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(WIDTH, HEIGHT)
    heights = [150 + 100 * row for row in range(len(ROWS))]
    for letter, y in zip(ROWS, heights, strict=True):
        canvas.text((28, y), letter, 28)
        canvas.text((WIDTH - 28, y), letter, 28)
    pitch = (WIDTH - 2 * MARGIN + GAP) / len(scene["strips"])
    for place, strip in enumerate(scene["strips"]):
        left = MARGIN + place * pitch
        right = left + pitch - GAP
        canvas.text(((left + right) / 2, 58), str(strip["number"]), 40)
        canvas.box(left, 100, right, 600, PAPER)
        for y in heights:
            canvas.line([(left + 2, y), (right - 2, y)], GUIDE, width=1)
        for row, leaves in enumerate(strip["wires"]):
            canvas.line([(left + 2, heights[row]), (right - 2, heights[leaves])], BLUE, width=5)
    return canvas.image()


def _follow(strips: list[dict[str, Any]]) -> str:
    row = START
    for strip in strips:
        row = strip["wires"][row]
    return ROWS[row]


def analytic_gold(scene: Scene) -> str:
    return _follow(sorted(scene["strips"], key=lambda strip: strip["number"]))
