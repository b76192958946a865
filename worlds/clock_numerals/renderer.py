"""A clock whose numerals may be ordinary, run backwards, start elsewhere or have changed places."""

import random
from typing import Any

from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.diagram import polar
from pixelproof.kit.palette import BLUE, GREY, ORANGE, WHITE

Scene = dict[str, Any]

SIZE = 720
WALL = (226, 222, 214)


def sample_scene(seed: int, difficulty: int = 2) -> Scene:
    rng = random.Random(seed)
    short, long = rng.sample(range(12), 2)
    # One clock in four is ordinary, so that always doubting the usual reading does not pay either.
    numerals = [12, *range(1, 12)] if seed % 4 == 0 else _unusual(rng, difficulty, rng.choice([short, long]))
    radius = rng.randint(230, 290)
    centre = [rng.randint(radius + 25, SIZE - radius - 25) for _ in "xy"]
    return {"centre": centre, "radius": radius, "numerals": numerals, "short": short, "long": long}


def _unusual(rng: random.Random, difficulty: int, pointed_at: int) -> list[int]:
    """Numerals clockwise from the top. The higher the difficulty, the more ordinary they look."""
    numerals = [12, *range(1, 12)]
    if difficulty == 1:
        return rng.sample(numerals, 12)
    if difficulty == 2:
        step, start = rng.choice([(-1, 0), (-1, rng.randint(1, 11)), (1, rng.randint(1, 11))])
        return [numerals[(start + step * place) % 12] for place in range(12)]
    other = (pointed_at + rng.choice([-2, -1, 1, 2])) % 12
    numerals[pointed_at], numerals[other] = numerals[other], numerals[pointed_at]
    return numerals


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(SIZE, SIZE, WALL)
    centre, radius = scene["centre"], scene["radius"]

    def point(place: float, reach: float) -> list[float]:
        return polar(centre, reach * radius, 30 * place - 90)

    canvas.disc(centre, radius + 12, GREY)
    canvas.disc(centre, radius, WHITE)
    for minute in range(60):
        inner, width = (0.96, 2) if minute % 5 else (0.93, 5)
        canvas.line([point(minute / 5, inner), point(minute / 5, 1)], GREY, width)
    for place, numeral in enumerate(scene["numerals"]):
        canvas.text(point(place, 0.78), str(numeral), 0.16 * radius)
    canvas.line([centre, point(scene["short"], 0.38)], BLUE, width=12)
    canvas.line([centre, point(scene["long"], 0.64)], BLUE, width=7)
    canvas.disc(centre, 23, ORANGE)
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    return ", ".join(str(scene["numerals"][scene[hand]]) for hand in ("short", "long"))
