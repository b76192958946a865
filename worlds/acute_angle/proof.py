"""The angle, beside a right angle on the same arm."""

import math
from typing import Any

from pixelproof.kit.draw.diagram import arc, polar
from pixelproof.kit.proof import Mark, path


def marks(scene: dict[str, Any]) -> list[Mark]:
    vertex = scene["vertex"]
    x, y = vertex
    first, second = (math.degrees(math.atan2(down - y, across - x)) for across, down in scene["tips"])
    opening = math.remainder(second - first, 360)
    square = polar(vertex, 130, first + math.copysign(90, opening))
    return [
        path([square, vertex], 1, "90°"),
        path(arc(vertex, 60, first, first + opening), 0, f"{abs(opening):.0f}°"),
    ]
