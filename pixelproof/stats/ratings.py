"""Ratings as arrays, for the agreement formulas."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pixelproof.stats.scales import Scale

Codes = NDArray[np.intp]
Floats = NDArray[np.float64]
_BLOCK = 1_000_000  # pairs of raters that are counted at a time


@dataclass(frozen=True, eq=False)
class Ratings:
    """One entry per rating in `item`, `rater` and `label`, each coded from 0. Every item has a rating."""

    item: Codes
    rater: Codes
    label: Codes
    raters: tuple[str, ...]
    categories: tuple[Hashable, ...]
    cluster: Codes | None = None  # one entry per item
    scale: Scale | None = None  # without one, two labels agree wholly or not at all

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
        if len(self.sizes) * len(self.categories) <= 4 * len(cell):
            return np.take(np.bincount(cell), cell) - 1
        _, cells, counts = np.unique(cell, return_inverse=True, return_counts=True)
        return counts[cells] - 1

    @cached_property
    def agreeing(self) -> Floats:
        """The share of each item's pairs of ratings that agree; 0 where it has no pair."""
        pairs: Codes = np.maximum(self.sizes * (self.sizes - 1), 1)
        if self.scale is None:
            return self.per_item(self.allies) / pairs
        return self.per_item(self.scale.within(self.item, self.label, np.ones(len(self.label))) - 1) / pairs

    @cached_property
    def paired(self) -> "Ratings":
        """Only the items that have two ratings or more."""
        enough = self.sizes >= 2
        if enough.all():
            return self
        keep = enough[self.item]
        item = (np.cumsum(enough) - 1)[self.item[keep]]
        cluster = None if self.cluster is None else self.cluster[enough]
        return replace(self, item=item, rater=self.rater[keep], label=self.label[keep], cluster=cluster)

    def per_item(self, values: Floats | Codes) -> Floats:
        """Sums a value per rating into a value per item."""
        return np.bincount(self.item, values, len(self.sizes)).astype(float)

    def likeness(self, shares: Floats) -> Floats:
        """For each category, how far it agrees with a label that is drawn by these shares."""
        if self.scale is None:
            return shares
        return self.scale.likeness(np.pad(shares, (0, len(self.categories) - len(shares))))

    def pairs(self, most: int | None = None) -> list["Ratings"]:
        """For each two raters who share items, their ratings of those items: first's, second's, first's, ...

        With `most`, only so many pairs: those who share the most items.
        """
        if len(self.raters) == 2 and len((both := self.paired).item):
            return [both._pair(np.argsort(2 * both.item + both.rater, kind="stable").reshape(-1, 2))][:most]
        order = np.argsort(self.rater, kind="stable")
        own = np.split(order, np.cumsum(np.bincount(self.rater))[:-1])
        found = []
        for first, second in self._sharing(most):
            _, ours, theirs = np.intersect1d(
                self.item[own[first]], self.item[own[second]], assume_unique=True, return_indices=True
            )
            found.append(self._pair(np.column_stack([own[first][ours], own[second][theirs]])))
        return found

    def _sharing(self, most: int | None) -> list[tuple[int, int]]:
        """Counts shared items for a block of raters at a time, so that memory does not grow with their pairs."""
        from scipy import sparse  # noqa: PLC0415 - slow to load, and two raters do not need it

        raters, items = len(self.raters), len(self.sizes)
        if not items:
            return []
        rated: Any = sparse.csr_array(
            (np.ones(len(self.item), np.float32), (self.rater, self.item)), (raters, items)
        )
        is_full = raters * items <= 8 * len(self.item)
        rated = rated.toarray() if is_full else rated
        by_item = rated.T if is_full else rated.T.tocsr()
        best, step = np.empty((3, 0), np.intp), max(1, _BLOCK // raters)
        for start in range(0, raters, step):
            shared = sparse.triu(rated[start : start + step] @ by_item, k=start + 1)
            best = np.hstack([best, np.array([shared.col, shared.row + start, -shared.data], np.intp)])
            if most is not None:
                best = best[:, np.lexsort(best)[:most]]
        return sorted(zip(best[1].tolist(), best[0].tolist(), strict=True))

    def plus_four(self) -> "Ratings":
        """With four made-up items: every way for two raters to use the two commonest labels."""
        return self._plus_four

    @cached_property
    def _plus_four(self) -> "Ratings":
        a, b = np.argsort(-np.bincount(self.label, minlength=len(self.categories)), kind="stable")[:2]
        return Ratings(
            item=np.append(self.item, len(self.sizes) + np.arange(8) // 2),
            rater=np.append(self.rater, [0, 1] * 4),
            label=np.append(self.label, [a, a, a, b, b, a, b, b]),
            raters=self.raters,
            categories=self.categories,
            scale=self.scale,
        )

    def _pair(self, couples: Codes) -> "Ratings":
        return Ratings(
            item=np.arange(couples.size) // 2,
            rater=np.arange(couples.size) % 2,
            label=self.label[couples.ravel()],
            raters=tuple(self.raters[rater] for rater in self.rater[couples[0]]),
            categories=self.categories,
            scale=self.scale,
            cluster=None if self.cluster is None else self.cluster[self.item[couples[:, 0]]],
        )


def _coded(values: Iterable[Hashable], names: Iterable[Hashable]) -> Codes:
    code = {name: index for index, name in enumerate(names)}
    return np.array([code[value] for value in values], dtype=np.intp)
