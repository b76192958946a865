"""Each crossed cord in its own colour, and the crossings in order."""

from typing import Any

import numpy as np

from pixelproof.kit.draw.crossings import crossings
from pixelproof.kit.draw.curves import points_at, spline
from pixelproof.kit.draw.likeness import gaps
from pixelproof.kit.proof import Mark, dot, path

# A label lies along the crossed cord, at the first of these places with room, so that crossings stay in view.
BESIDE = np.array([32, -32, 48, -48])
ROOM = 30


def marks(scene: dict[str, Any]) -> list[Mark]:
    letters = list(scene["cords"])
    cords = [spline(scene["cords"][letter], step=6) for letter in letters]
    found = crossings([spline(scene["path"], step=6), *cords])
    met = [(each.curves[1] - 1, each.distances[1]) for each in found if each.curves[0] == 0 < each.curves[1]]
    taken = np.array([points_at(cords[cord], along) for cord, along in met])
    labels = []
    for number, (cord, along) in enumerate(met, start=1):
        places = points_at(cords[cord], along + BESIDE)
        at = places[gaps(places, taken).min(axis=1).clip(max=ROOM).argmax()]
        taken = np.vstack([taken, at])
        labels.append(dot(at, cord, f"{number} {letters[cord]}"))
    crossed = sorted({cord for cord, _ in met})
    return [path(cords[cord][3:-3], cord) for cord in crossed] + labels  # short of the badges at the ends
