"""Ratings as arrays, for the agreement formulas."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.intp]
Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Ratings:
    """One entry per rating in `item`, `rater` and `label`, each coded from 0. Every item has a rating."""

    item: Codes
    rater: Codes
    label: Codes
    raters: tuple[str, ...]
    categories: tuple[Hashable, ...]
    cluster: Codes | None = None  # one entry per item

    @classmethod
    def of(
        cls,
        items: Sequence[Mapping[str, Hashable]],
        *,
        categories: Sequence[Hashable] = (),
        clusters: Sequence[Hashable] | None = None,
    ) -> Self:
        """From each item's labels by rater. `categories` declares labels that count even if nobody used them."""
        rated = [labels for labels in items if labels]
        raters = tuple(sorted({rater for labels in rated for rater in labels}))
        labels = [label for each in rated for label in each.values()]
        known = tuple(dict.fromkeys([*categories, *labels]))
        kept = [name for name, each in zip(clusters, items, strict=True) if each] if clusters else None
        return cls(
            item=np.repeat(np.arange(len(rated)), [len(each) for each in rated]),
            rater=_coded((rater for each in rated for rater in each), raters),
            label=_coded(labels, known),
            raters=raters,
            categories=known,
            cluster=_coded(kept, dict.fromkeys(kept)) if kept else None,
        )

    @cached_property
    def sizes(self) -> Codes:
        """How many ratings each item has."""
        return np.bincount(self.item)

    @cached_property
    def allies(self) -> Codes:
        """For each rating, how many other ratings of its item have the same label."""
        cell = self.item * len(self.categories) + self.label
        _, cells, counts = np.unique(cell, return_inverse=True, return_counts=True)
        return counts[cells] - 1

    @cached_property
    def paired(self) -> "Ratings":
        """Only the items that have two ratings or more."""
        enough = self.sizes >= 2
        if enough.all():
            return self
        keep = enough[self.item]
        item = (np.cumsum(enough) - 1)[self.item[keep]]
        cluster = None if self.cluster is None else self.cluster[enough]
        return Ratings(item, self.rater[keep], self.label[keep], self.raters, self.categories, cluster)

    def per_item(self, values: Floats | Codes) -> Floats:
        """Sums a value per rating into a value per item."""
        return np.bincount(self.item, values, len(self.sizes)).astype(float)

    def pairs(self) -> list["Ratings"]:
        """For each two raters who share items, their ratings of those items: first's, second's, first's, ..."""
        order = np.lexsort((self.rater, self.item))
        item = self.item[order]
        found = [np.empty((0, 2), np.intp)]
        for gap in range(1, int(self.sizes.max(initial=0))):
            at = np.flatnonzero(item[:-gap] == item[gap:])
            found.append(np.column_stack([order[at], order[at + gap]]))
        couples = np.concatenate(found)
        who = self.rater[couples[:, 0]] * len(self.raters) + self.rater[couples[:, 1]]
        starts = np.cumsum(np.unique(who, return_counts=True)[1])[:-1]
        return [self._pair(part) for part in np.split(couples[who.argsort()], starts) if len(part)]

    def plus_four(self) -> "Ratings":
        """With four made-up items: every way for two raters to use the two commonest labels."""
        a, b = np.argsort(-np.bincount(self.label, minlength=len(self.categories)), kind="stable")[:2]
        return Ratings(
            item=np.append(self.item, len(self.sizes) + np.arange(8) // 2),
            rater=np.append(self.rater, [0, 1] * 4),
            label=np.append(self.label, [a, a, a, b, b, a, b, b]),
            raters=self.raters,
            categories=self.categories,
        )

    def _pair(self, couples: Codes) -> "Ratings":
        return Ratings(
            item=np.arange(couples.size) // 2,
            rater=np.arange(couples.size) % 2,
            label=self.label[couples.ravel()],
            raters=tuple(self.raters[rater] for rater in self.rater[couples[0]]),
            categories=self.categories,
            cluster=None if self.cluster is None else self.cluster[self.item[couples[:, 0]]],
        )


def _coded(values: Iterable[Hashable], names: Iterable[Hashable]) -> Codes:
    code = {name: index for index, name in enumerate(names)}
    return np.array([code[value] for value in values], dtype=np.intp)
