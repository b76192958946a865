"""Each crossed cord in its own colour, and the crossings in order."""

from typing import Any

from pixelproof.kit.draw.crossings import crossings
from pixelproof.kit.draw.curves import spline
from pixelproof.kit.proof import Mark, path, ring


def marks(scene: dict[str, Any]) -> list[Mark]:
    letters = list(scene["cords"])
    cords = [spline(scene["cords"][letter], step=6) for letter in letters]
    found = crossings([spline(scene["path"], step=6), *cords])
    met = [(each.point, each.curves[1] - 1) for each in found if each.curves[0] == 0 < each.curves[1]]
    return [
        *(path(cords[cord][3:-3], cord) for cord in sorted({cord for _, cord in met})),  # short of the badges
        *(ring(at, 12, cord, f"{n} {letters[cord]}") for n, (at, cord) in enumerate(met, start=1)),
    ]
