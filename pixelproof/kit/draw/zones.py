"""Divides a square into zones with winding borders, like the countries of a map."""

import math
from dataclasses import dataclass
from itertools import pairwise
from random import Random

import numpy as np

from pixelproof.kit.draw.curves import Curve, resample
from pixelproof.kit.palette import TINTS

_SWAY = 15  # how far the borders stray from straight lines
_WAVELENGTH = 250
_LEAST_ROOM = 48  # around a zone's middle, so that a badge still fits once the borders sway


@dataclass(frozen=True, eq=False)
class Zones:
    outlines: list[list[list[float]]]  # a polygon for each zone
    middles: list[list[float]]
    tints: list[int]  # indices into TINTS; zones with the same one lie well apart
    borders: list[Curve]  # each border between two zones, once


def divide(random: Random, count: int, low: float, high: float) -> Zones:
    """`count` zones that fill the square from `low` to `high`."""
    square = [complex(low, low), complex(high, low), complex(high, high), complex(low, high)]
    for _ in range(200):
        sites = [complex(random.uniform(low, high), random.uniform(low, high)) for _ in range(count)]
        for _ in range(3):  # moving each site to the middle of its cell evens out the sizes
            cells = [_cell(site, sites, square) for site in sites]
            sites = [_centroid(cell) for cell in cells]
        if min(map(_room, sites, cells)) >= _LEAST_ROOM and (tints := _tints(random, cells)):
            break
    else:
        raise ValueError(f"{count} zones do not fit in the square.")
    phases = np.array([random.uniform(0, math.tau), random.uniform(0, math.tau)])

    def bend(corners: list[complex]) -> Curve:
        points = np.array([[corner.real, corner.imag] for corner in corners])
        if len(corners) == 2:
            points = resample(points, 12)
        # The sway dies away towards the square's sides, which stay straight.
        freedom = np.sin(np.pi * (points - low) / (high - low)).clip(0) ** 0.7
        return np.asarray(
            points + _SWAY * freedom * np.sin(points[:, ::-1] * math.tau / _WAVELENGTH + phases)
        )

    outlines, borders = [], []
    for cell in cells:
        sides = [(start, end, bend([start, end])) for start, end in pairwise([*cell, cell[0]])]
        outlines.append(np.vstack([side[:-1] for _, _, side in sides]).round(1).tolist())
        for start, end, side in sides:
            middle = (start + end) / 2
            inland = (
                low + 0.01 < min(middle.real, middle.imag) and max(middle.real, middle.imag) < high - 0.01
            )
            # Its two zones run along a border in opposite directions.
            if inland and start.real < end.real:
                borders.append(side)
    return Zones(outlines, [bend([site])[0].round(1).tolist() for site in sites], tints, borders)


def _cell(site: complex, sites: list[complex], corners: list[complex]) -> list[complex]:
    """The part of a convex polygon that is nearer to this site than to any other."""
    for other in sites:
        if other != site:
            lead = [abs(corner - other) ** 2 - abs(corner - site) ** 2 for corner in corners]
            kept = []
            for index, corner in enumerate(corners):
                before, now = lead[index - 1], lead[index]
                if (before > 0) != (now > 0):
                    kept.append(corner + (corners[index - 1] - corner) * now / (now - before))
                if now > 0:
                    kept.append(corner)
            corners = kept
    return corners


def _centroid(corners: list[complex]) -> complex:
    sides = [(start + end, (start.conjugate() * end).imag) for start, end in pairwise([*corners, corners[0]])]
    return sum(both * area for both, area in sides) / (3 * sum(area for _, area in sides))


def _room(site: complex, corners: list[complex]) -> float:
    """How far the site is from the nearest side of its cell."""
    sides = pairwise([*corners, corners[0]])
    return min(abs(((site - start) / (end - start)).imag * (end - start)) for start, end in sides)


def _tints(random: Random, cells: list[list[complex]]) -> list[int]:
    """The least used tint for each cell, among those of no cell nearby. Empty if a cell is left without."""
    tints: list[int] = []
    for cell in cells:
        nearby = {
            tint
            for tint, other in zip(tints, cells, strict=False)
            if any(abs(ours - theirs) < 80 for ours in cell for theirs in other)
        }
        free = [tint for tint in random.sample(range(len(TINTS)), len(TINTS)) if tint not in nearby]
        if not free:
            return []
        tints.append(min(free, key=tints.count))
    return tints
