"""The shapes with no twin, numbered. Twins share a letter."""

from collections import defaultdict
from string import ascii_uppercase
from typing import Any

import numpy as np

from pixelproof.kit.draw.outlines import outline_curve
from pixelproof.kit.proof import Mark, dot, numbered_rings


def marks(scene: dict[str, Any]) -> list[Mark]:
    groups = defaultdict(list)
    for shape in scene["shapes"]:
        groups[shape["outline"], shape["colour"]].append(shape["at"])
    radius = max(np.hypot(*outline_curve(outline).T).max() for outline in scene["outlines"])
    twins = [places for places in groups.values() if len(places) > 1]
    return [
        *numbered_rings((places[0] for places in groups.values() if len(places) == 1), radius + 4),
        *(dot(at, 1 + i % 11, ascii_uppercase[i]) for i, places in enumerate(twins) for at in places),
    ]
