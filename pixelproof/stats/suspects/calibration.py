"""Sets the suspects' scores against what reviews found, so that they can be read as probabilities.

Before that they give only an order: how many faults there are depends on the benchmark and on how good the models are.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import isotonic_regression

from pixelproof.stats.suspects.rates import Array, Integers

# Targeted reviews say how often the top of the order is faulty, and only random ones how often the rest is.
_FEWEST_JUDGED, _FEWEST_AT_RANDOM = 100, 50
_PRIOR = (
    30  # the scores themselves count as so many reviews, so that no instance is called surely sound or faulty
)
_KEPT = 0.02  # of each score, which keeps the order among instances that the reviews cannot tell apart


def is_enough(judged: int, at_random: int) -> bool:
    return judged >= _FEWEST_JUDGED and at_random >= _FEWEST_AT_RANDOM


def calibrated(scores: Array, judged: Integers, faulty: NDArray[np.bool_]) -> Array:
    """For each score, the share of faults among the judged instances that scored alike. It keeps the order.

    `scores` are from before an instance's own reviews, and `faulty` has an entry for each place in `judged`.
    """
    spread = np.quantile(scores, np.linspace(0, 1, 101))
    points, places = np.unique(np.concatenate([scores[judged], spread]), return_inverse=True)
    weights = np.concatenate([np.ones(len(judged)), np.full(len(spread), _PRIOR / len(spread))])
    sizes = np.bincount(places, weights)
    shares = np.bincount(places, weights * np.concatenate([faulty, spread])) / sizes
    fitted = isotonic_regression(shares, weights=sizes).x
    return np.asarray((1 - _KEPT) * np.interp(scores, points, fitted) + _KEPT * scores)
