"""A world in the published style, for the replay benchmark: NumPy and Pillow only, so it uses one thread."""

import random
from typing import Any

from PIL import Image, ImageDraw

Scene = dict[str, Any]

SIZE, CELLS, SCALE = 768, 8, 2
COLOURS = {"blue": (0, 90, 200), "orange": (240, 140, 0)}


def sample_scene(seed: int) -> Scene:
    rng = random.Random(seed)
    fewer, more = sorted(COLOURS, reverse=bool(seed % 2))
    count, cell = rng.randint(6, 12), SIZE / CELLS
    colours = [fewer] * count + [more] * (count + 3)
    places = rng.sample(range(CELLS**2), len(colours))
    return {
        "discs": [
            [colour, *(round((at + rng.uniform(0.3, 0.7)) * cell) for at in divmod(place, CELLS))]
            for colour, place in zip(colours, places, strict=True)
        ]
    }


def render(scene: Scene) -> Image.Image:
    image = Image.new("RGB", (SIZE * SCALE, SIZE * SCALE), "white")
    draw = ImageDraw.Draw(image)
    for colour, x, y in scene["discs"]:
        draw.ellipse([SCALE * edge for edge in (x - 18, y - 18, x + 18, y + 18)], fill=COLOURS[colour])
    return image.reduce(SCALE)


def analytic_gold(scene: Scene) -> str:
    return max(COLOURS, key=[colour for colour, _, _ in scene["discs"]].count)
