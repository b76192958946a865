"""The copies, numbered, and on every other stroke the place where it differs most."""

from typing import Any

import numpy as np

from pixelproof.kit.draw.gestures import gesture_curve
from pixelproof.kit.draw.likeness import difference
from pixelproof.kit.proof import Mark, furthest_apart, numbered_rings, ring


def marks(scene: dict[str, Any]) -> list[Mark]:
    curves = [gesture_curve(gesture) for gesture in scene["gestures"]]
    reference = curves[scene["reference"]]
    misses = {
        kind: furthest_apart(curve, reference)
        for kind, curve in enumerate(curves)
        if difference(curve, reference) >= 3
    }
    placed = [(each["gesture"], each["at"]) for each in scene["strokes"]]
    return [
        *numbered_rings((at for kind, at in placed if kind not in misses), np.hypot(*reference.T).max() + 6),
        *(ring(misses[kind] + at, 22, 1) for kind, at in placed if kind in misses),
    ]
