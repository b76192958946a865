"""The cord from S, with its beads numbered in order."""

from typing import Any

import numpy as np
import renderer

from pixelproof.kit.draw.curves import spline
from pixelproof.kit.draw.likeness import gaps
from pixelproof.kit.proof import Mark, path, ring


def marks(scene: dict[str, Any]) -> list[Mark]:
    cord = spline(scene["cords"][0])
    beads = [scene["beads"][letter] for letter in renderer.analytic_gold(scene).split(", ")]
    clear = gaps(cord, np.array([cord[0], *beads])).min(axis=1) > 20  # the letters stay in view
    stretches = np.split(np.arange(len(cord)), np.flatnonzero(np.diff(clear)) + 1)
    return [
        *(path(cord[stretch]) for stretch in stretches if clear[stretch[0]] and len(stretch) > 1),
        *(ring(at, 20, 0, number) for number, at in enumerate(beads, start=1)),
    ]
