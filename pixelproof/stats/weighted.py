"""A population's share from a stratified sample whose members come in clusters, and the sample a precision needs.

Variances here are divided by share * (1 - share), so each is one over an effective sample size.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincinv, stdtrit

from pixelproof.stats.intervals import Estimate, Z, sum_of_squares

_ENDLESS = 10**9


@dataclass(frozen=True)
class Share:
    """A share, and how its variance would fall with a larger sample of the same clusters."""

    value: float
    n: int
    variance: float
    floor: float = 0.0  # the part of the variance that only more clusters would lower

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.value, *self._interval(self.n), n=self.n)

    @property
    def best_half_width(self) -> float:
        return self.half_width(_ENDLESS)

    def half_width(self, n: int) -> float:
        low, high = self._interval(n)
        return (high - low) / 2

    def size_for(self, half_width: float) -> int | None:
        """The smallest sample, from this one up, whose interval is that narrow; None if there is none."""
        if self.best_half_width > half_width:
            return None
        sizes = range(self.n, _ENDLESS + 1)
        return sizes[bisect_left(sizes, True, key=lambda n: self.half_width(n) <= half_width)]

    def _interval(self, n: int) -> tuple[float, float]:
        """Clopper and Pearson's, as Wilson's covers too seldom where failures are a handful."""
        effective = 1 / (self.floor + (self.variance - self.floor) * self.n / n)
        good, bad = self.value * effective, (1 - self.value) * effective
        low = float(betaincinv(good, bad + 1, 0.025)) if good else 0.0
        high = float(betaincinv(good + 1, bad, 0.975)) if bad else 1.0
        return low, high


@dataclass(frozen=True)
class WeightedShare:
    clustered: Share
    unclustered: Share
    clusters: int
    covered: float  # the part of the population that lies in strata with observations


def weighted_shares(
    strata: Sequence[str],
    clusters: Sequence[Hashable],
    outcomes: Sequence[ArrayLike],
    *,
    populations: Mapping[str, int],
    cluster_sizes: Collection[int],
) -> list[WeightedShare]:
    """A share for each outcome of the same observations, over the strata that have any.

    `populations` and `cluster_sizes` are sizes in the population.
    """
    sizes = Counter(strata)
    covered = sum(populations[name] for name in sizes)
    weight = {name: populations[name] / size / covered for name, size in sizes.items()}
    code = {cluster: at for at, cluster in enumerate(dict.fromkeys(clusters))}
    weights, codes = np.array([weight[name] for name in strata]), np.array([code[each] for each in clusters])
    return [
        _weighted(np.asarray(each, bool), weights, codes, cluster_sizes, covered / sum(populations.values()))
        for each in outcomes
    ]


def _weighted(
    successes: NDArray[np.bool_],
    weights: NDArray[np.float64],
    clusters: NDArray[np.intp],
    cluster_sizes: Collection[int],
    covered: float,
) -> WeightedShare:
    n, count = len(successes), int(clusters.max()) + 1
    value = 1.0 if successes.all() else float(weights[successes].sum())
    spread = value * (1 - value)
    # About the overall share, not each stratum's: where a stratum is one cluster, those would sum to zero.
    residuals = weights * (successes - value) / np.sqrt(spread or 1)
    # Never more precise than the weights allow, however alike the observations happen to be.
    plain = Share(value, n, max(sum_of_squares(weights), sum_of_squares(residuals)))
    # One cluster cannot show how clusters differ, nor can clusters of one show how members are alike.
    applies = count not in (1, n)
    return WeightedShare(
        clustered=_clustered(plain, weights, residuals, clusters, cluster_sizes) if applies else plain,
        unclustered=plain,
        clusters=count,
        covered=covered,
    )


def _clustered(
    plain: Share,
    weights: NDArray[np.float64],
    residuals: NDArray[np.float64],
    clusters: NDArray[np.intp],
    cluster_sizes: Collection[int],
) -> Share:
    totals, masses = (np.bincount(clusters, each).astype(float) for each in (residuals, weights))
    count = len(totals)
    robust = count / (count - 1) * sum_of_squares(totals)
    correlation = (robust - sum_of_squares(residuals)) / (sum_of_squares(masses) - sum_of_squares(weights))
    same_cluster = sum_of_squares(np.fromiter(cluster_sizes, float)) / sum(cluster_sizes) ** 2
    variance = max(plain.variance, robust)
    floor = min(variance, min(1.0, max(0.0, correlation)) * same_cluster)
    few_clusters = (float(stdtrit(count - 1, 0.975)) / Z) ** 2
    return Share(plain.value, plain.n, variance * few_clusters, floor * few_clusters)
