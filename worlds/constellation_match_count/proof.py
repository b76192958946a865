"""The copies, numbered, and in every other group the star that is out of place."""

from typing import Any

import cv2
import numpy as np
import renderer

from pixelproof.kit.proof import Mark, numbered_rings, ring


def marks(scene: dict[str, Any]) -> list[Mark]:
    reference = np.array(scene["reference"]) @ (1, 1j)
    allowed = np.arange(-renderer.MOST_TURN, renderer.MOST_TURN + 1)
    copies, strays = [], []
    for group in scene["groups"]:
        if renderer._misfit(reference, np.array(group) @ (1, 1j), allowed) < 2:
            copies.append(cv2.minEnclosingCircle(np.array(group, np.float32))[0])
        else:
            strays.append(ring(group[-1], 13, 1))  # the sampler lists the moved star last
    return numbered_rings(copies, renderer.RADIUS + 10) + strays
