"""An arrow on each gear shows how it turns. Those that turn clockwise are named."""

from typing import Any

import renderer

from pixelproof.kit.draw.diagram import arc
from pixelproof.kit.proof import Mark, arrow, ring


def marks(scene: dict[str, Any]) -> list[Mark]:
    clockwise = renderer.analytic_gold(scene).split(", ")
    found = []
    for gear in scene["gears"][1:]:
        if gear["letter"] in clockwise:
            found.append(arrow(arc(gear["at"], 38, -200, 20), 0))
            found.append(ring(gear["at"], renderer._radius(gear) + 10, 0, gear["letter"]))
        else:
            found.append(arrow(arc(gear["at"], 38, 20, -200), 1))
    return found
