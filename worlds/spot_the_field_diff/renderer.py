"""Two banded colour fields, like height maps, cut into cells.

Every cell has a hill or a hollow of its own, so a changed cell looks no odder than the rest.
"""

from collections.abc import Sequence
from itertools import chain, product
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pixelproof.kit.draw.panels import page
from pixelproof.kit.palette import BLUE, RED, SKY, YELLOW

BANDS = (BLUE, SKY, YELLOW, RED)  # from low ground to high
WIDTH, MARGIN, GUTTER, FIELD_WIDTH = 1024, 44, 4, 456
BUMP_RADIUS = 0.36  # of a cell
LEAST_CHANGE = 0.07  # the share of a changed cell that is two or more bands away from its partner
# Columns, rows, knots along a cell's side, and the most cells that differ.
LEVELS = {1: (3, 4, 2, 2), 2: (4, 4, 2, 3), 3: (5, 5, 3, 4), 4: (6, 7, 3, 5), 5: (6, 9, 3, 6)}


def sample_scene(seed: int, difficulty: int = 4) -> dict[str, Any]:
    rng = np.random.default_rng([seed, difficulty, *b"spot_the_field_diff"])
    columns, rows, knots, most = LEVELS[difficulty]
    left = [[_bump(rng) for _ in range(columns)] for _ in range(rows)]
    right = [list(row) for row in left]
    scene = {
        "columns": "ABCDEF"[:columns],
        "rows": "123456789"[:rows],
        "ground": rng.uniform(0.2, 3.8, (rows * knots, columns * knots)).round(1).tolist(),
        "left": left,
        "right": right,
    }
    ground = _ground(scene)
    remaining = seed % (most + 1)
    for cell in rng.permutation(rows * columns).tolist():
        row, column = divmod(cell, columns)
        if remaining and (bumps := _contrasting_bumps(rng, ground[row, column])):
            left[row][column], right[row][column] = bumps
            remaining -= 1
    return scene


def _bump(rng: np.random.Generator) -> list[float]:
    """Its x and y as shares of the cell, which it never leaves, and its height in bands."""
    x, y = rng.uniform(BUMP_RADIUS, 1 - BUMP_RADIUS, 2).round(2).tolist()
    return [x, y, round(rng.uniform(1.4, 2.0), 1) * (1 if rng.random() < 0.5 else -1)]


def _contrasting_bumps(rng: np.random.Generator, ground: NDArray[np.float32]) -> list[list[float]]:
    """A hill and a hollow that look plainly different on this ground, or nothing."""
    for _ in range(8):
        x, y, height = _bump(rng)
        bumps = [[x, y, height], [x, y, -height]]
        if (cv2.absdiff(*(_bands(ground, bump) for bump in bumps)) >= 2).mean() >= LEAST_CHANGE:
            return bumps
    return []


def _ground(scene: dict[str, Any]) -> NDArray[np.float32]:
    """Heights by row, column, y and x, at twice the size that they are shown."""
    rows, columns = len(scene["rows"]), len(scene["columns"])
    side = 2 * (FIELD_WIDTH // columns - GUTTER)
    knots = np.array(scene["ground"], np.float32)
    heights = cv2.resize(knots, (columns * side, rows * side), interpolation=cv2.INTER_CUBIC)
    return np.asarray(heights, np.float32).reshape(rows, side, columns, side).swapaxes(1, 2)


def _bands(ground: NDArray[np.float32], bump: Sequence[float]) -> NDArray[np.uint8]:
    x, y, height = bump
    axis = np.arange(len(ground), dtype=np.float32) / len(ground)
    dome = np.maximum(1 - ((axis - x) / BUMP_RADIUS) ** 2 - ((axis[:, None] - y) / BUMP_RADIUS) ** 2, 0)
    return np.asarray((ground + height * dome**2).clip(0, len(BANDS) - 1), np.uint8)


def _tile(ground: NDArray[np.float32], bump: Sequence[float]) -> Image.Image:
    tile = Image.fromarray(_bands(ground, bump))
    tile.putpalette(bytes(chain(*BANDS)))
    return tile.convert("RGB").reduce(2)


def render(scene: dict[str, Any]) -> Image.Image:
    ground = _ground(scene)
    side = ground.shape[-1] // 2
    pitch = side + GUTTER
    corners = {"left": MARGIN, "right": MARGIN + WIDTH // 2}
    canvas = page(WIDTH, max(512, MARGIN + len(scene["rows"]) * pitch + 16))
    for left in corners.values():
        for column, letter in enumerate(scene["columns"]):
            canvas.text((left + column * pitch + side / 2, MARGIN - 20), letter)
        for row, number in enumerate(scene["rows"]):
            canvas.text((left - 18, MARGIN + row * pitch + side / 2), number)
    image = canvas.image()
    for row, column in np.ndindex(ground.shape[:2]):
        bumps = {name: tuple(scene[name][row][column]) for name in corners}
        tiles = {bump: _tile(ground[row, column], bump) for bump in set(bumps.values())}
        for name, left in corners.items():
            image.paste(tiles[bumps[name]], (left + column * pitch, MARGIN + row * pitch))
    return image


def analytic_gold(scene: dict[str, Any]) -> str:
    cells = product(enumerate(scene["columns"]), enumerate(scene["rows"]))
    changed = [
        letter + number
        for (column, letter), (row, number) in cells
        if scene["left"][row][column] != scene["right"][row][column]
    ]
    return ", ".join(sorted(changed)) or "none"
