"""A field of dots that keeps clear of one large letter. Nothing draws the letter itself."""

import random
from typing import Any

import cv2
import numpy as np
from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.font import lettering
from pixelproof.kit.palette import BLUE, GREEN, ORANGE, PINK

Scene = dict[str, Any]

SIZE = 768
LETTERS = "AEGHKSUZ"
PITCH = {1: 15, 2: 18, 3: 21}  # the sparser the dots, the vaguer the outline
COLOURS = (BLUE, GREEN, ORANGE, PINK)
FONT_SIZE = 400


def sample_scene(seed: int, difficulty: int = 2) -> Scene:
    rng = random.Random(seed)
    return {
        "letter": LETTERS[seed % len(LETTERS)],
        "centre": [rng.randint(215, SIZE - 215) for _ in "xy"],
        "pitch": PITCH[difficulty],
        # Dot size varies by far more than the letters' areas do, so ink says nothing of the letter.
        "dot": round(rng.uniform(2.6, 4.4), 2),
        "scatter": rng.getrandbits(31),
    }


def render(scene: Scene) -> Image.Image:
    rng, pitch = np.random.default_rng(scene["scatter"]), scene["pitch"]
    column, row = np.mgrid[0 : SIZE // pitch + 2, 0 : SIZE // pitch * 6 // 5 + 2].reshape(2, -1)
    honeycomb = pitch * np.column_stack([column - row % 2 / 2, row * 0.866])
    dots = honeycomb + rng.uniform(-0.3, 0.3, honeycomb.shape) * pitch
    radii = scene["dot"] * rng.uniform(0.75, 1.25, len(dots))
    colours = rng.integers(len(COLOURS), size=len(dots))
    shape = lettering(scene["letter"], FONT_SIZE)
    left, top = np.subtract(scene["centre"], np.array(shape.shape[::-1]) // 2).tolist()
    hole = cv2.copyMakeBorder(shape, top, SIZE, left, SIZE, cv2.BORDER_CONSTANT)
    x, y = np.rint(dots).clip(0).astype(int).T
    canvas = Canvas(SIZE, SIZE)
    for index in np.flatnonzero(hole[y, x] < 0.5):
        canvas.disc(dots[index], radii[index], COLOURS[colours[index]])
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    return str(scene["letter"])
