"""The direction of each blue disc's stripes, and the two laid together between the discs."""

from typing import Any

import renderer

from pixelproof.kit.draw.diagram import polar
from pixelproof.kit.proof import Mark, path, ring


def marks(scene: dict[str, Any]) -> list[Mark]:
    discs = [disc for disc in scene["discs"] if disc["blue"]]
    middle = [(a + b) / 2 for a, b in zip(discs[0]["at"], discs[1]["at"], strict=True)]
    found = []
    for colour, disc in enumerate(discs):
        for at in (disc["at"], middle):
            reach = min(60, *(edge - 2 for axis in at for edge in (axis, renderer.SIZE - axis)))
            found.append(path([polar(at, side * reach, disc["tilt"]) for side in (-1, 1)], colour))
    return [*found, ring(middle, 44, 2, f"{renderer.analytic_gold(scene)}°")]
