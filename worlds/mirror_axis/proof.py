"""The line of symmetry, and a rung across it between the twins that lie furthest apart."""

import cmath
import math
from typing import Any

import renderer

from pixelproof.kit.draw.diagram import polar
from pixelproof.kit.proof import Mark, path


def marks(scene: dict[str, Any]) -> list[Mark]:
    letter = renderer.analytic_gold(scene)
    degrees, centre = scene["lines"][letter], complex(*renderer.CENTRE)
    along = cmath.rect(1, math.radians(degrees))
    # Turned so that the line runs along x, where a twin is a conjugate.
    dots = [((complex(x, y) - centre) / along, colour) for x, y, colour in scene["dots"]]
    twins = [at for at, hue in dots if any(abs(at.conjugate() - to) < 5 for to, its in dots if its == hue)]
    rungs: list[complex] = []
    for at in sorted(twins, key=lambda at: -at.imag):
        if at.imag > 14 and all(abs(at.real - other.real) > 18 for other in rungs):
            rungs.append(at - 10j)
    ends = [[centre + along * end for end in (at, at.conjugate())] for at in rungs]
    return [
        path([polar(renderer.CENTRE, reach, degrees) for reach in (-345, 345)], 0, letter),
        *(path([(end.real, end.imag) for end in pair], 1) for pair in ends),
    ]
