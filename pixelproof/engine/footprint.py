"""The extent and shape of a set of active cells."""

import math
import statistics
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from pixelproof.engine.masking import GRID

EXTENTS = ("focal", "regional", "distributed")
SHAPES = ("compact", "pathlike", "multipart")

Cell = tuple[int, int]  # row, column


@dataclass(frozen=True)
class Footprint:
    span: float
    elongation: float
    fill: float
    components: float  # a median may fall between whole numbers

    @classmethod
    def of(cls, cells: Collection[Cell]) -> Self:
        points = np.array(list(cells), dtype=float)
        centred = points - points.mean(axis=0)
        smaller, larger = np.linalg.eigvalsh(centred.T @ centred / len(points))
        return cls(
            span=max(math.dist(a, b) for a in cells for b in cells) / ((GRID - 1) * math.sqrt(2)),
            elongation=float((larger + 0.05) / (smaller + 0.05)),
            fill=float(len(cells) / np.prod(np.ptp(points, axis=0) + 1)),
            components=_components(set(cells)),
        )

    @classmethod
    def median(cls, footprints: Sequence["Footprint"]) -> Self:
        return cls(
            span=statistics.median(each.span for each in footprints),
            elongation=math.exp(statistics.median(math.log(each.elongation) for each in footprints)),
            fill=statistics.median(each.fill for each in footprints),
            components=statistics.median(each.components for each in footprints),
        )

    @property
    def extent(self) -> str:
        return "focal" if self.span < 0.30 else "regional" if self.span < 0.65 else "distributed"

    @property
    def shape(self) -> str:
        if self.components >= 2:
            return "multipart"
        return "pathlike" if self.elongation >= 2.75 or (self.fill <= 0.55 and self.span > 0) else "compact"


def _components(unvisited: set[Cell]) -> int:
    count = 0
    while unvisited:
        count += 1
        frontier = [unvisited.pop()]
        while frontier:
            row, column = frontier.pop()
            neighbours = unvisited & {
                (row - 1, column),
                (row + 1, column),
                (row, column - 1),
                (row, column + 1),
            }
            unvisited -= neighbours
            frontier += neighbours
    return count
