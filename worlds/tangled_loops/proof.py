"""Each cord in its own colour, with a number on a stretch that is clear of the others."""

from typing import Any

from pixelproof.kit.draw.crossings import open_stretches
from pixelproof.kit.draw.curves import spline
from pixelproof.kit.proof import Mark, dot, path


def marks(scene: dict[str, Any]) -> list[Mark]:
    cords = [spline(cord, closed=True, step=8) for cord in scene["cords"]]
    numbers = []
    for colour, (cord, clear) in enumerate(zip(cords, open_stretches(cords, 16), strict=True)):
        numbers.append(dot(cord[clear[len(clear) // 2] if len(clear) else 0], colour, colour + 1))
    return [path(cord, colour, closed=True) for colour, cord in enumerate(cords)] + numbers
