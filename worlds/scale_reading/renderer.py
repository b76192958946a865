"""Scales whose steps may change at every number, so only the two beside a pointer give its value."""

import random
from itertools import pairwise
from typing import Any

from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.diagram import arrowhead
from pixelproof.kit.palette import BLACK, BLUE, ORANGE

Scene = dict[str, Any]
Scale = dict[str, Any]

SIZE, SCALES, INTERVALS = 1024, 8, 7
TICKS = {1: (2, 4, 5), 2: (4, 5), 3: (5, 8, 10)}  # steps from one number to the next
STEPS = {1: (1, 5), 2: (1, 2, 5, 10), 3: (1, 2, 3, 4, 5)}


def sample_scene(seed: int, difficulty: int = 2) -> Scene:
    rng = random.Random(seed)
    return {"scales": [_scale(rng, difficulty) for _ in range(SCALES)], "asked": rng.randrange(SCALES)}


def _scale(rng: random.Random, difficulty: int) -> Scale:
    ticks = rng.choice(TICKS[difficulty])
    steps = rng.choices(STEPS[difficulty], k=INTERVALS)
    numbers = [10 * rng.randint(0, 20)]
    for step in steps if difficulty > 1 else steps[:1] * INTERVALS:
        numbers.append(numbers[-1] + step * ticks)
    spacing = rng.choice([100, 110, 120, 130])
    return {
        "left": rng.randint(45, SIZE - 45 - INTERVALS * spacing),
        "spacing": spacing,
        "ticks": ticks,
        "numbers": numbers[::-1] if difficulty == 3 and rng.random() < 0.5 else numbers,
        "pointer": rng.randrange(INTERVALS) * ticks + rng.randint(1, ticks - 1),  # never at a number
    }


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(SIZE, SIZE)
    for row, scale in enumerate(scene["scales"]):
        y, ticks = (row + 0.5) * SIZE / len(scene["scales"]) - 11, scale["ticks"]
        count = (len(scale["numbers"]) - 1) * ticks + 1
        xs = [round(scale["left"] + tick * scale["spacing"] / ticks) for tick in range(count)]
        canvas.line([(xs[0], y), (xs[-1], y)], BLACK, width=2)
        for tick, x in enumerate(xs):
            canvas.line([(x, y), (x, y + (10 if tick % ticks else 18))], BLACK, width=2)
        for x, number in zip(xs[::ticks], scale["numbers"], strict=True):
            canvas.text((x, y + 31), str(number), 22)
        x = xs[scale["pointer"]]
        arrowhead(canvas, (x, y - 19), (x, y - 2), ORANGE if row == scene["asked"] else BLUE)
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    scale = scene["scales"][scene["asked"]]
    values = [
        value
        for start, end in pairwise(scale["numbers"])
        for value in range(start, end, (end - start) // scale["ticks"])
    ]
    return str(values[scale["pointer"]])
