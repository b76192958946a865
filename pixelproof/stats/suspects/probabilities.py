"""What a classifier's probabilities say about each instance, alone or beside other models' plain answers.

A classifier is usually surer than it should be. So its probabilities are raised to the power under which they foretell
the labels best, allowing that some labels are wrong. One that does no better than a guess says nothing.

Its doubt of a label is then the probability that it gives to the other options. A label is taken to be faulty in
proportion to that doubt, and no more: a classifier that is sure of another class is often wrong itself.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pixelproof.stats.suspects import votes
from pixelproof.stats.suspects.rates import MEAN_RATE, Array, Integers

_POWERS = np.geomspace(1 / 64, 4, 33)
_LEAST = 1e-9  # a probability of 0 has been rounded, and is no certainty


class Spreads(NamedTuple):
    """One entry for each vote that came with probabilities."""

    vote: Integers  # its place among the votes
    key: Array  # the probability of the label
    others: Array  # by vote: those of the likeliest other options, padded with NaN

    @classmethod
    def of(cls, vote: Sequence[int], key: Sequence[float], others: Sequence[Sequence[float]]) -> "Spreads":
        padded = np.full((len(others), max(map(len, others), default=0)), np.nan)
        for row, each in zip(padded, others, strict=True):
            row[: len(each)] = each
        return cls(np.array(vote, np.int64), np.array(key, float), padded)


def weigh(given: votes.Votes, spreads: Spreads, *, tasks: Integers, choices: Array) -> votes.Weighed:
    """As `votes.weigh`. A vote that has probabilities counts through those alone."""
    if not len(spreads.vote):
        return votes.weigh(given, tasks=tasks, choices=choices)
    instance, model, answer = (np.delete(column, spreads.vote) for column in given)
    plain = votes.Votes(instance, np.unique(model, return_inverse=True)[1], answer)
    places = np.unique(instance)
    sources = [(places, votes.weigh(plain, tasks=tasks, choices=choices).ratios[places])] * bool(len(places))
    for number in np.unique(given.model[spreads.vote]):
        own = given.model[spreads.vote] == number
        places = given.instance[spreads.vote[own]]
        sources.append((places, _ratios(spreads.key[own], spreads.others[own], choices[places])))
    ratios, heard = _together(sources, len(tasks)), np.unique(given.instance)
    by_rate = votes.by_rate_of(ratios[heard], tasks[heard], int(tasks.max()) + 1)
    return votes.Weighed(ratios, by_rate, votes.weights_of(given, choices))


def _ratios(key: Array, others: Array, choices: Array) -> Array:
    """The log likelihood ratio of faulty to sound, by one classifier."""
    # The options that are not listed share what is left.
    unlisted = (choices - 1 - np.isfinite(others).sum(axis=1)).clip(0)
    left = 1 - key - np.nansum(others, axis=1)
    each_unlisted = np.minimum(left / unlisted.clip(1), np.fmin.reduce(others, axis=1, initial=1))
    shares = np.column_stack([key, each_unlisted, np.nan_to_num(others)]).clip(_LEAST)
    counts = np.column_stack([np.ones(len(key)), unlisted, np.isfinite(others)])

    def of_key(power: float, step: int) -> Array:
        raised = counts[::step] * shares[::step] ** power
        return np.asarray(raised[:, 0] / raised.sum(axis=1))

    step = len(key) // votes.SAMPLE + 1

    def fit(power: float) -> float:
        if_sound = of_key(power, step)
        if_faulty = (1 - if_sound) / (choices[::step] - 1)
        return float(np.log((1 - MEAN_RATE) * if_sound + MEAN_RATE * if_faulty).sum())

    # The last term is a prior. It decides where the labels cannot, as with a few instances.
    best = max(_POWERS, key=lambda power: fit(power) - np.log(power) ** 2)
    if fit(best) <= fit(0):
        return np.zeros(len(key))
    doubt = 1 - of_key(best, 1) + votes.TRAPS
    return np.asarray(np.log(doubt / doubt.mean()))


def _together(sources: Sequence[tuple[Integers, Array]], size: int) -> Array:
    """Models err together, so four that are equally telling count as two. One that says little takes nothing away."""
    total, strengths, squares = np.zeros((3, size))
    for places, ratios in sources:
        square = np.mean(ratios**2) + 1e-12
        total[places] += ratios
        strengths[places] += np.sqrt(square)
        squares[places] += square
    return total * np.divide(np.sqrt(squares), strengths, out=np.zeros(size), where=strengths > 0)
