"""A sheet of letters with one fold, or two at right angles, and a punch. Places are (column, row)."""

import random
from typing import Any

import numpy as np
from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.diagram import dashed_line
from pixelproof.kit.palette import BLUE, GREY, RED

Scene = dict[str, Any]

SIZE, CELLS, PITCH = 880, 12, 68
MARGIN = (SIZE - CELLS * PITCH) / 2
PAPER = (250, 246, 232)
LETTERS = "ABCDEFGHKLMNPRSTUVXYZ"
UPRIGHT, SLANTED = [[1, 0], [0, 1]], [[1, 1], [1, -1]]  # the directions in which folds run


def sample_scene(seed: int, difficulty: int = 2) -> Scene:
    rng = random.Random(seed)
    folds = {1: [rng.choice(UPRIGHT)], 2: UPRIGHT, 3: SLANTED}[difficulty]
    # Neither on a fold nor so close to one that its mirror image is simply the next letter.
    offsets = (
        rng.choice([(0.5, 2.5), (0.5, 3.5), (1.5, 3.5)]) if difficulty == 3 else rng.choices([1.5, 2.5], k=2)
    )
    crossing = [rng.randint(3, CELLS - 5) + 0.5 for _ in "xy"]
    punch = [
        round(at + rng.choice([-1, 1]) * by) for at, by in zip(crossing, rng.sample(offsets, 2), strict=True)
    ]
    scene = {"crossing": crossing, "folds": folds, "punch": punch}
    rows = [rng.choices(LETTERS, k=CELLS) for _ in range(CELLS)]
    # Different letters, so that the answer has one for each hole.
    for (column, row), letter in zip(_holes(scene), rng.sample(LETTERS, 3), strict=False):
        rows[row][column] = letter
    return {**scene, "rows": ["".join(row) for row in rows]}


def _holes(scene: Scene) -> list[list[int]]:
    """The places that lie under the punch, found by unfolding one fold at a time."""
    holes = [complex(*scene["punch"])]
    crossing = complex(*scene["crossing"])
    for fold in scene["folds"]:
        along = complex(*fold)
        holes += [crossing + ((hole - crossing) / along).conjugate() * along for hole in holes]
    return [[round(hole.real), round(hole.imag)] for hole in holes[1:]]


def _point(place: Any) -> list[float]:
    return [MARGIN + (value + 0.5) * PITCH for value in place]


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(SIZE, SIZE)
    canvas.box(MARGIN - 2, MARGIN - 2, SIZE - MARGIN + 2, SIZE - MARGIN + 2, GREY)
    canvas.box(MARGIN, MARGIN, SIZE - MARGIN, SIZE - MARGIN, PAPER)
    x, y = scene["crossing"]
    for row, letters in enumerate(scene["rows"]):
        for column, letter in enumerate(letters):
            creased = any((column - x) * down == (row - y) * across for across, down in scene["folds"])
            if not creased and [column, row] != scene["punch"]:
                canvas.text(_point((column, row)), letter, 28)
    for fold in scene["folds"]:
        corners = scene["crossing"] + np.outer(range(-CELLS, CELLS + 1), fold)
        on_sheet = corners[((corners >= -0.5) & (corners <= CELLS - 0.5)).all(axis=1)]
        dashed_line(canvas, _point(on_sheet[0]), _point(on_sheet[-1]), BLUE)
    canvas.disc(_point(scene["punch"]), 19, RED)
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    return ", ".join(sorted({scene["rows"][row][column] for column, row in _holes(scene)}))
