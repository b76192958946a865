"""The two ends of the line, with what the forward program makes of them."""

from typing import Any

import renderer

from pixelproof.kit.proof import Mark, ring


def marks(scene: dict[str, Any]) -> list[Mark]:
    first, second = sorted(scene["ends"])
    return [ring(first, 12, 1), ring(second, 12, 0, renderer.analytic_gold(scene))]
