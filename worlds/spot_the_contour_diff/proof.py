"""The pairs that differ, numbered in both panels, with the place where they differ most."""

from typing import Any

import numpy as np

from pixelproof.kit.draw.likeness import difference
from pixelproof.kit.draw.outlines import outline_curve
from pixelproof.kit.draw.panels import RIGHT
from pixelproof.kit.proof import Mark, box, furthest_apart, ring


def marks(scene: dict[str, Any]) -> list[Mark]:
    found, number = [], 0
    for pair in sorted(scene["pairs"], key=lambda pair: pair["at"][0][1]):
        left, right = (outline_curve(outline) for outline in pair["outlines"])
        if difference(left, right) > 3:
            number += 1
            radius, place = np.hypot(*np.vstack([left, right]).T).max() + 6, furthest_apart(left, right)
            for at in pair["at"]:
                found += [ring(at, radius, number - 1, number), ring(place + at, 26, number - 1)]
    return found or [box(RIGHT, 0, "all the same")]
