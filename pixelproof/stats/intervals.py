"""95% intervals for shares, also where observations come in clusters such as worlds."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

Z = 1.959963984540054


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, or no value and the reason why."""

    value: float | None
    low: float | None
    high: float | None
    reason: str | None = None
    n: int = 0
    # The interval again, allowing for observations that share a cluster; None where none do.
    clustered_low: float | None = None
    clustered_high: float | None = None


def undefined(reason: str, n: int = 0) -> Estimate:
    return Estimate(None, None, None, reason, n)


def sum_of_squares(values: NDArray[np.float64]) -> float:
    """Not `values @ values`, for which BLAS wakes threads that cost a busy server far more than the sum."""
    return float(np.square(values).sum())


def wilson(share: float, n: float) -> tuple[float, float]:
    """Wilson's score interval. `n` may be an effective sample size."""
    centre = (share + Z**2 / (2 * n)) / (1 + Z**2 / n)
    half = Z * math.sqrt(share * (1 - share) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    return min(share, max(0.0, centre - half)), max(share, min(1.0, centre + half))


@lru_cache(maxsize=4096)  # most worlds of a large study have one of a few small counts
def proportion(successes: float, n: int) -> Estimate:
    if not n:
        return undefined("There is nothing to count yet.")
    return Estimate(successes / n, *wilson(successes / n, n), n=n)


def clustered_proportion(clusters: Iterable[tuple[float, int]] | NDArray[np.float64]) -> Estimate:
    """The pooled share of (successes, n) pairs, with Wilson's interval at the effective sample size.

    A single cluster says nothing about how clusters differ, so it gets the plain interval.
    """
    pairs = np.array(clusters if isinstance(clusters, np.ndarray) else list(clusters), float).reshape(-1, 2)
    successes, sizes = pairs[pairs[:, 1] > 0].T
    plain = proportion(float(successes.sum()), int(sizes.sum()))
    if plain.value is None or len(sizes) in (1, plain.n):
        return plain
    totals = successes - plain.value * sizes
    widening = _inflation(totals, independent=plain.n * plain.value * (1 - plain.value), n=plain.n)
    low, high = wilson(plain.value, plain.n / widening)
    return replace(plain, low=low, high=high)


def proportion_both_ways(clusters: Sequence[tuple[float, int]] | NDArray[np.float64]) -> Estimate:
    """The pooled share with its plain interval, and its clustered one where clustering applies."""
    if len(clusters) == 1:
        return proportion(float(clusters[0][0]), int(clusters[0][1]))
    pairs = np.array(clusters, float).reshape(-1, 2)
    plain = proportion(float(pairs[:, 0].sum()), int(pairs[:, 1].sum()))
    if np.count_nonzero(pairs[:, 1]) in (1, plain.n):
        return plain
    clustered = clustered_proportion(pairs)
    return replace(plain, clustered_low=clustered.low, clustered_high=clustered.high)


def cluster_inflation(residuals: NDArray[np.float64], clusters: NDArray[np.intp] | None) -> float | None:
    """The factor by which clustering multiplies the variance of a statistic with these linearised residuals.

    None where clustering does not apply: no two observations share a cluster, or all do.
    """
    if clusters is None:
        return None
    totals = np.bincount(clusters, residuals).astype(float)[np.bincount(clusters) > 0]
    if len(totals) in (1, len(residuals)):
        return None
    return _inflation(totals, independent=sum_of_squares(residuals), n=len(residuals))


def _inflation(totals: NDArray[np.float64], *, independent: float, n: int) -> float:
    count = len(totals)
    if independent < 1e-12:
        # Nothing varies, so the data cannot show that a cluster's members differ: each counts as one.
        return n / count
    design_effect = count / (count - 1) * sum_of_squares(totals) / independent
    return max(1.0, design_effect) * (float(stdtrit(count - 1, 0.975)) / Z) ** 2
