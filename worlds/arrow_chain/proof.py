"""Each hop from the orange disc to its letter."""

import cmath
import math
from typing import Any

import renderer

from pixelproof.kit.draw.diagram import polar
from pixelproof.kit.proof import Mark, arrow, ring


def marks(scene: dict[str, Any]) -> list[Mark]:
    discs, radius = scene["discs"], renderer.RADIUS
    disc = discs[scene["start"]]
    hops = []
    while "letter" not in disc:
        here, aim = complex(*disc["centre"]), cmath.rect(1, math.radians(disc["heading"]))
        seen = [((complex(*other["centre"]) - here) / aim, other) for other in discs]
        hits = [(at.real, other) for at, other in seen if at.real > 0 and abs(at.imag) < radius]
        distance, target = min(hits, key=lambda hit: hit[0])
        hops.append(arrow([polar(disc["centre"], at, disc["heading"]) for at in (radius, distance - radius)]))
        disc = target
    start = ring(discs[scene["start"]]["centre"], radius + 8)
    return [start, *hops, ring(disc["centre"], radius + 12, 1, disc["letter"])]
