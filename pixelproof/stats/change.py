"""Changes in a score, paired by instance and clustered: after fine-tuning, or after labels were mended."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

# One checkpoint. For each cluster: its instances, the base's total score on them, and the checkpoint's.
Clusters = Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Change:
    base: float
    scores: Sequence[float]  # one for each checkpoint
    variance: float | None  # of the change; None where a single cluster cannot show it
    freedom: float

    @property
    def mean(self) -> float:
        return fmean(self.scores)

    @property
    def sd(self) -> float | None:
        return stdev(self.scores) if len(self.scores) > 1 else None

    @property
    def change(self) -> float:
        return self.mean - self.base

    @property
    def interval(self) -> tuple[float, float] | None:
        """95%. None also where nothing varies: an interval of no width would claim certainty."""
        if self.variance is None or self.variance < 1e-18:
            return None
        half = float(stdtrit(self.freedom, 0.975)) * math.sqrt(self.variance)
        return max(-1.0, self.change - half), min(1.0, self.change + half)


def paired_change(checkpoints: Sequence[Clusters]) -> Change:
    """Checkpoints weigh alike. A cluster that several were tested on still counts as one."""
    sums = [[math.fsum(column) for column in zip(*each.values(), strict=True)] for each in checkpoints]
    base, scores = fmean(before / n for n, before, _ in sums), [after / n for n, _, after in sums]
    change = fmean(scores) - base
    residuals: dict[str, float] = defaultdict(float)
    for clusters, (total, _, _) in zip(checkpoints, sums, strict=True):
        for name, (n, before, after) in clusters.items():
            residuals[name] += (after - before - n * change) / (total * len(checkpoints))
    count = len(residuals)
    variance = count / (count - 1) * sum(each**2 for each in residuals.values()) if count > 1 else None
    return Change(base, scores, variance, count - 1)


def change_of_share(
    right_before: NDArray[np.float64],
    n_before: NDArray[np.float64],
    right_after: NDArray[np.float64],
    n_after: NDArray[np.float64],
) -> Change:
    """Each array has a count for every cluster. An instance may count on one side only, as when it was dropped.

    The variance is that of the linearised difference of the two ratios. Where both sides hold the same instances,
    this is `paired_change`.
    """
    before, after = right_before.sum() / n_before.sum(), right_after.sum() / n_after.sum()
    residuals = (right_after - after * n_after) / n_after.sum() - (
        right_before - before * n_before
    ) / n_before.sum()
    count = int(np.count_nonzero(n_before + n_after))
    variance = count / (count - 1) * float(np.square(residuals).sum()) if count > 1 else None
    return Change(float(before), [float(after)], variance, count - 1)


def average(changes: Sequence[Change]) -> Change:
    """Over independent benchmarks or profiles, which weigh alike whatever their size. All need the same checkpoints."""
    base = fmean(each.base for each in changes)
    scores = [fmean(column) for column in zip(*(each.scores for each in changes), strict=True)]
    if any(each.variance is None for each in changes):
        return Change(base, scores, None, 0)
    parts = [((each.variance or 0) / len(changes) ** 2, each.freedom) for each in changes]
    variance = sum(part for part, _ in parts)
    spread = sum(part**2 / freedom for part, freedom in parts)  # Welch and Satterthwaite
    return Change(base, scores, variance, variance**2 / spread if spread else 0)
