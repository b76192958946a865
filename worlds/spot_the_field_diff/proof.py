"""The cells that differ, in both fields."""

from itertools import product
from typing import Any

import renderer

from pixelproof.kit.proof import Mark, box


def marks(scene: dict[str, Any]) -> list[Mark]:
    pitch = renderer.FIELD_WIDTH // len(scene["columns"])
    found = []
    for (column, letter), (row, number) in product(enumerate(scene["columns"]), enumerate(scene["rows"])):
        if scene["left"][row][column] != scene["right"][row][column]:
            for field in (0, renderer.WIDTH // 2):
                left, top = (renderer.MARGIN - 2 + at for at in (field + column * pitch, row * pitch))
                found.append(box((left, top, left + pitch, top + pitch), 0, letter + number))
    left, top = renderer.MARGIN + renderer.WIDTH // 2, renderer.MARGIN
    whole = left - 2, top - 2, left + renderer.FIELD_WIDTH, top + pitch * len(scene["rows"])
    return found or [box(whole, 0, "all the same")]
