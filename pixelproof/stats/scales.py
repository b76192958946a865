"""Ordered labels: how far two of them agree. Nothing here builds a table of all pairs of labels or ratings."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pixelproof.errors import InputError

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Scale:
    """Two labels agree by 1 less their distance, which is squared unless `is_linear`."""

    places: Floats  # of each category, from 0 to 1
    is_ordinal: bool = False
    is_linear: bool = False

    @classmethod
    def of(
        cls, values: Sequence[float] | Floats, *, is_ordinal: bool = False, is_linear: bool = False
    ) -> Self:
        """From each category's value. On an ordinal scale only their order counts."""
        places = np.asarray(np.unique(values, return_inverse=True)[1] if is_ordinal else values, dtype=float)
        return cls((places - places.min()) / (np.ptp(places) or 1), is_ordinal, is_linear)

    def likeness(self, shares: Floats) -> Floats:
        """For each category, its agreement with every category, weighted by their shares and summed."""
        return self.within(np.zeros(len(shares), np.intp), np.arange(len(shares)), shares)

    def within(self, group: NDArray[np.intp], label: NDArray[np.intp], weight: Floats) -> Floats:
        """For each label, its weighted agreement with all the labels of its group, itself included."""
        place = self.places[label]
        total, moment = np.bincount(group, weight), np.bincount(group, weight * place)
        if not self.is_linear:
            squares = np.bincount(group, weight * place**2)
            return np.asarray(
                total[group] * (1 - place**2) + 2 * place * moment[group] - squares[group], float
            )
        order = np.lexsort((place, group))
        distance = place * total[group] - moment[group]  # as if all the others lay below
        for values, sums, factor in ((weight, total, -2 * place), (weight * place, moment, 2)):
            above = np.empty(len(place))
            above[order] = np.cumsum(sums)[group[order]] - np.cumsum(values[order])
            distance += factor * above
        return np.asarray(total[group] - distance, float)

    def for_alpha(self, shares: Floats) -> "Scale":
        """Krippendorff's distance is always squared, and on an ordinal scale lies between mid-ranks."""
        if not self.is_ordinal:
            return Scale(self.places)
        rank = np.unique(self.places, return_inverse=True)[1]
        mass = np.bincount(rank, shares)
        return Scale.of((np.cumsum(mass) - mass / 2)[rank])


def number_in(label: str) -> float | None:
    """A label's value, with a point or a comma for its decimals. "1,200" could be either, so it has none."""
    if not re.fullmatch(r"[+-]?(?:\d+(?:\.\d+|,(?!\d{3}$)\d+)?|\.\d+)(?:e[+-]?\d+)?", label):
        return None
    return value if math.isfinite(value := float(label.replace(",", "."))) else None


def ordered(labels: Sequence[str], *, is_ordinal: bool, is_declared: bool) -> list[float]:
    """Each label's value: its number, or on an ordinal scale its place among those declared."""
    values = [number_in(label) for label in labels]
    if is_ordinal and is_declared and None in values:
        return [float(place) for place in range(len(labels))]
    if None in values:
        remedy = (
            "give the labels' order with --categories" if is_ordinal else "an interval scale needs numbers"
        )
        raise InputError(
            f"The label {labels[values.index(None)]!r} is no number: {remedy}. "
            "If it marks a missing rating, name it with --missing."
        )
    return [value for value in values if value is not None]
