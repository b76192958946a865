"""The wire that is followed on each strip, in the order of their numbers."""

from typing import Any

import renderer

from pixelproof.kit.proof import Mark, arrow, ring


def marks(scene: dict[str, Any]) -> list[Mark]:
    pitch = (renderer.WIDTH - 2 * renderer.MARGIN + renderer.GAP) / len(scene["strips"])
    row, found = renderer.START, []
    for place, strip in sorted(enumerate(scene["strips"]), key=lambda each: each[1]["number"]):
        left, leaves = renderer.MARGIN + place * pitch, strip["wires"][row]
        ends = [(left + 2, 150 + 100 * row), (left + pitch - renderer.GAP - 2, 150 + 100 * leaves)]
        found.append(arrow(ends, 0, strip["number"]))
        row = leaves
    return [*found, ring((renderer.WIDTH - 28, 150 + 100 * row), 27, 1, renderer.ROWS[row])]
