"""Chooses a hunt's next instances, and estimates what it has left."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, betaln, expit, gammaln, logit, softmax

from pixelproof.stats.audit.policy import Budget
from pixelproof.stats.intervals import Estimate, undefined
from pixelproof.stats.suspects.rates import Array, Belief, Clues, Integers

ROUND = 8  # instances; few, so that each review soon counts
NEXT = 100  # the reviews whose yield is forecast
_MISFIT = 0.5  # how far the probabilities may all be out together: a standard deviation of their log odds


class RandomShare(NamedTuple):
    """The instances that were drawn at random and have been judged."""

    faulty: NDArray[np.bool_]
    chances: Array  # as for like instances with no review
    weights: Array  # how many instances each stands for


def round_sizes(budget: Budget) -> tuple[int, int]:
    """How many instances the next round takes for doubt, and how many at random."""
    size = max(0, min(ROUND, budget.total - budget.spent))
    due = round(budget.random_share * (budget.spent + size)) - budget.spent_at_random
    at_random = max(0, min(due, size, budget.random_left))
    return size - at_random, at_random


def likeliest(belief: Belief, clues: Clues, count: int) -> Integers:
    """The places of the likeliest faults. Of equals the first, so the caller gives them in a random order."""
    return np.argsort(-belief.chances(clues).round(9), kind="stable")[:count]


def shortlist(belief: Belief, clues: Clues, count: int) -> Integers:
    """The places of those that a hunt could come to, in order.

    The best of each task and of each label are there, in case it proves bad.
    """
    order = likeliest(belief, clues, len(clues.task))
    turns = [np.arange(len(order)), _turns(clues.task[order]), _turns(clues.label[order])]
    return np.sort(order[np.argsort(np.min(turns, axis=0), kind="stable")[:count]])


def _turns(groups: Integers) -> Integers:
    """Each one's place in a queue that has every group's first, then every group's second, and so on."""
    by_group = np.argsort(groups, kind="stable")
    within = np.empty(len(groups), np.int64)
    within[by_group] = np.arange(len(groups)) - np.searchsorted(groups[by_group], groups[by_group])
    return np.argsort(np.argsort(within, kind="stable"))


def remaining(unseen: Array, sample: RandomShare, *, reached: float) -> Estimate:
    """The faults among the instances that nobody has seen, whose probabilities are `unseen`.

    The hunt has taken what was likelier than `reached`. The rest of the random share is like what it left behind, so
    its rate of faults is theirs. The few unseen instances above that line count by their probabilities.
    """
    if not len(unseen):
        return Estimate(0.0, 0.0, 0.0, n=len(sample.faulty))
    alike = sample.chances <= reached + 1e-9
    if not alike.any():
        return undefined("No instance like those that are left has been reviewed at random yet.")
    weights, above = sample.weights[alike], unseen[unseen > reached + 1e-9]
    share = float(weights @ sample.faulty[alike] / weights.sum())
    size, rest = float(weights.sum() ** 2 / (weights @ weights)), len(unseen) - len(above)
    # The beta-binomial distribution of the count, from Jeffreys's prior.
    counts, faulty, sound = np.arange(rest + 1), share * size + 0.5, (1 - share) * size + 0.5
    masses = betaln(counts + faulty, rest - counts + sound) - gammaln(counts + 1) - gammaln(rest - counts + 1)
    low, middle, high = np.searchsorted(np.cumsum(softmax(masses)), [0.025, 0.5, 0.975]).tolist()
    known = float(above.sum())
    return Estimate(middle + known, (low if share else 0) + known, high + known, n=int(alike.sum()))


def next_yield(unseen: Array) -> Estimate:
    """The faults among the next `NEXT` instances of the ranking."""
    best = np.sort(unseen)[-NEXT:]
    value = float(best.sum())
    if not value:
        return Estimate(0.0, 0.0, 0.0, n=len(best))
    # The count is binomial, around a rate whose log odds are normal around the ranking's.
    share, shifts = min(value / len(best), 0.999), np.linspace(-3, 3, 25)
    rates, counts = expit(logit(share) + _MISFIT * shifts)[:, None], np.arange(len(best) + 1)
    below = softmax(-(shifts**2) / 2) @ bdtr(counts, len(best), rates)
    low, high = np.searchsorted(below, [0.025, 0.975]).tolist()
    return Estimate(value, min(low, value), max(high, value), n=len(best))
