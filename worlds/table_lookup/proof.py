"""The fruit's column and the city's row, which meet at the number."""

from typing import Any

import renderer

from pixelproof.kit.proof import Mark, box


def marks(scene: dict[str, Any]) -> list[Mark]:
    row, column = scene["cities"].index(renderer.analytic_gold(scene)), scene["asked"]["column"]
    right, bottom = renderer.cell(scene, row, column)[2:]
    return [
        box((*renderer.cell(scene, -1, column)[:2], right, bottom), 1),
        box((*renderer.cell(scene, row, -1)[:2], right, bottom), 0),
    ]
