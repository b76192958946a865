"""The two named shapes, and the way from one to the other: along, then up or down."""

import math
from typing import Any

import renderer

from pixelproof.kit.proof import Mark, arrow, box


def marks(scene: dict[str, Any]) -> list[Mark]:
    names, clear = renderer.question_fields(scene), renderer.RADIUS + 10
    (x, y), (from_x, from_y) = (shape["at"] for shape in scene["shapes"][:2])
    start, end = from_x + math.copysign(clear, x - from_x), y - math.copysign(clear, y - from_y)
    return [
        box((from_x - clear, from_y - clear, from_x + clear, from_y + clear), 1, names["anchor"]),
        arrow([(start, from_y), (x, from_y), (x, end)]),
        box((x - clear, y - clear, x + clear, y + clear), 0, names["subject"]),
    ]
