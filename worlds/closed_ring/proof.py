"""The closed ring."""

from typing import Any

import renderer

from pixelproof.kit.proof import Mark, box


def marks(scene: dict[str, Any]) -> list[Mark]:
    (closed,) = (each for each in scene["rings"] if not each["gap"])
    (x, y), reach = closed["at"], renderer.RADIUS + 10
    return [box((x - reach, y - reach, x + reach, y + reach), 0, closed["letter"])]
