"""The punched letters, each reached from the punch by crossing folds at right angles."""

from typing import Any

import numpy as np
import renderer

from pixelproof.kit.proof import Mark, arrow, ring


def marks(scene: dict[str, Any]) -> list[Mark]:
    holes = renderer._holes(scene)
    points = np.array([renderer._point(place) for place in (scene["punch"], *holes)])
    found = [ring(at, 26, 0, scene["rows"][y][x]) for at, (x, y) in zip(points[1:], holes, strict=True)]
    # Each fold doubles the holes: the second is the mirror image of the first, and so on.
    for start, end in [(0, 1), (0, 2), (1, 3)][: len(holes)]:
        clear = 28 * (points[end] - points[start]) / np.hypot(*(points[end] - points[start]))
        found.append(arrow([points[start] + clear, points[end] - clear], 1))
    return found
