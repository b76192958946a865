"""One closed ring among open ones. An open ring among closed ones would pop out; this way round does not."""

import math
from typing import Any

import numpy as np
from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.diagram import arc
from pixelproof.kit.draw.scatter import scatter
from pixelproof.kit.palette import BLUE

Scene = dict[str, Any]

SIZE, RADIUS, STROKE = 832, 23, 4
LETTERS = "ABCDEFGH"
RINGS_AND_GAP = {1: (24, 16), 2: (64, 11), 3: (120, 8)}


def sample_scene(seed: int, difficulty: int = 2) -> Scene:
    rng = np.random.default_rng(seed)
    count, gap = RINGS_AND_GAP[difficulty]
    places = scatter(rng, [RADIUS] * count, (14, 14, SIZE - 14, SIZE - 14), gap=14)
    # Every letter is used equally often, and the first ring is the closed one.
    rings = [
        {"at": at, "letter": LETTERS[(seed + index) % 8], "gap": gap if index else 0, "facing": int(facing)}
        for index, (at, facing) in enumerate(zip(places, rng.integers(360, size=count), strict=True))
    ]
    return {"rings": rings}


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(SIZE, SIZE)
    for ring in scene["rings"]:
        # The stroke's round ends reach into the gap.
        half = math.degrees((ring["gap"] + STROKE) / 2 / RADIUS) if ring["gap"] else 0
        canvas.line(arc(ring["at"], RADIUS, ring["facing"] + half, ring["facing"] + 360 - half), BLUE, STROKE)
        canvas.text(ring["at"], ring["letter"], 22)
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    (letter,) = (ring["letter"] for ring in scene["rings"] if not ring["gap"])
    return str(letter)


def latent_symmetries(scene: Scene) -> list[tuple[str, Scene]]:
    return [("rings listed in the other order", {"rings": scene["rings"][::-1]})]
