"""Coloured shapes, no two alike. The question names two, and others share a colour or a form with each."""

import random
from itertools import permutations, product
from typing import Any

import numpy as np
from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.diagram import polar
from pixelproof.kit.draw.scatter import scatter
from pixelproof.kit.palette import BLACK, BLUE, GREEN, ORANGE, PINK

Scene = dict[str, Any]

SIZE, RADIUS = 768, 34
COLOURS = {"black": BLACK, "blue": BLUE, "green": GREEN, "orange": ORANGE, "pink": PINK}
# Each corner's bearing, and its distance from the middle as a share of the radius.
FORMS: dict[str, list[tuple[float, float]]] = {
    "circle": [(degrees, 0.85) for degrees in range(0, 360, 6)],
    "square": [(degrees, 1) for degrees in range(45, 360, 90)],
    "triangle": [(degrees, 1) for degrees in (-90, 30, 150)],
    "star": [(36 * corner - 90, 0.45 if corner % 2 else 1) for corner in range(10)],
    "cross": [(arm + by, far) for arm in range(0, 360, 90) for by, far in ((-18, 1), (18, 1), (45, 0.437))],
}
# Shapes, and the bounds of the named pair's smaller offset. Even the least leaves one wholly past the other.
LEVELS = {1: (6, 150, SIZE), 2: (13, 100, 220), 3: (24, 2 * RADIUS + 4, 110)}
SIDES = list(product((-1, 1), repeat=2))


def sample_scene(seed: int, difficulty: int = 2) -> Scene:
    rng = random.Random(seed)
    count, least, most = LEVELS[difficulty]
    across, down = SIDES[seed % len(SIDES)]
    for _ in range(100):
        box = (16, 16, SIZE - 16, SIZE - 16)
        places = scatter(np.random.default_rng(rng.getrandbits(32)), [RADIUS] * count, box, gap=16)
        pairs = [
            [first, second]
            for first, second in permutations(places, 2)
            if least <= min((first[0] - second[0]) * across, (first[1] - second[1]) * down) <= most
        ]
        if pairs:
            pair = rng.choice(pairs)
            places = pair + [at for at in places if at not in pair]
            kinds = zip(_kinds(rng, count), places, strict=True)
            return {"shapes": [{"colour": colour, "form": form, "at": at} for (colour, form), at in kinds]}
    raise ValueError("No two shapes lay as they should.")


def _kinds(rng: random.Random, count: int) -> list[tuple[str, str]]:
    """The named two, then two with their colours and forms exchanged, then any others."""
    (one, other), (this, that) = rng.sample(list(COLOURS), 2), rng.sample(list(FORMS), 2)
    kinds = [(one, this), (other, that), (one, that), (other, this)]
    return kinds + rng.sample([kind for kind in product(COLOURS, FORMS) if kind not in kinds], count - 4)


def question_fields(scene: Scene) -> dict[str, str]:
    subject, anchor = (f"{shape['colour']} {shape['form']}" for shape in scene["shapes"][:2])
    return {"subject": subject, "anchor": anchor}


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(SIZE, SIZE)
    for shape in scene["shapes"]:
        corners = [polar(shape["at"], share * RADIUS, degrees) for degrees, share in FORMS[shape["form"]]]
        canvas.polygon(corners, COLOURS[shape["colour"]])
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    (x, y), (anchor_x, anchor_y) = (shape["at"] for shape in scene["shapes"][:2])
    return f"{'above' if y < anchor_y else 'below'} and to the {'left' if x < anchor_x else 'right'}"
