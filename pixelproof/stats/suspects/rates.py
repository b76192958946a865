"""Each instance's probability of being faulty, and what reviews teach about the instances that nobody has seen.

Reviews teach four things: the rate of faults in each task, which labels are often wrong, how far to trust the models,
and how often reviewers flag a sound instance or pass a faulty one. They are weighed given the evidence by which their
instances were chosen, so choosing suspects does not inflate a rate.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_softmax, logit, logsumexp, softmax

Array = NDArray[np.float64]
Integers = NDArray[np.int64]

_LOG_ODDS = np.linspace(-7, 2, 19)
RATES: Array = expit(_LOG_ODDS)  # the rates of faults that a task may have
# A task's log odds are normal around the dataset's, which are normal around those of the usual rate.
_USUAL_RATE, _BETWEEN_DATASETS, _BETWEEN_TASKS = 0.04, 0.8, 0.8
_CENTRES = np.linspace(-6, 0, 13)
_CENTRE_PRIOR = log_softmax(-0.5 * ((_CENTRES - logit(_USUAL_RATE)) / _BETWEEN_DATASETS) ** 2)
_RATE_PRIORS = softmax(-0.5 * ((_LOG_ODDS - _CENTRES[:, None]) / _BETWEEN_TASKS) ** 2, axis=1)
USUAL_PRIOR: Array = np.log(np.exp(_CENTRE_PRIOR) @ _RATE_PRIORS)
MEAN_RATE = float(np.exp(USUAL_PRIOR) @ RATES)
# A label multiplies the odds of a fault by one of these, which average 1. Before any review, it is as likely that
# labels differ as much as tasks do as that they are all alike.
_STEPS = np.linspace(-3, 3, 13)
_FACTOR_PRIOR = softmax(-0.5 * _STEPS**2)
_FACTORS = np.exp(_BETWEEN_TASKS * _STEPS) / (_FACTOR_PRIOR @ np.exp(_BETWEEN_TASKS * _STEPS))
_TRUST = {0.25: 0.03, 0.6: 0.17, 1.0: 0.65, 1.4: 0.15}  # powers of the models' likelihood ratio, with priors


class Said(IntEnum):
    """What one review says: its verdict, if it has one yet, and whether its blind answer matches the label."""

    VALID_MATCHING = 0
    VALID_DIFFERING = 1
    FLAGGED_MATCHING = 2
    FLAGGED_DIFFERING = 3
    MATCHING = 4
    DIFFERING = 5
    VALID = 6  # a verdict that was imported without an answer
    FLAGGED = 7


# Which of the first four each of `Said` may be.
_COULD_BE = np.vstack([np.eye(4), [[1, 0, 1, 0], [0, 1, 0, 1], [1, 1, 0, 0], [0, 0, 1, 1]]])
# What is expected of reviewers before any review, on sound instances and on faulty ones, as counts of the first four.
_HABITS = np.array([[48.0, 10.5, 0.6, 0.9], [1.6, 1.4, 5.0, 12.0]])


class Clues(NamedTuple):
    """What is known of some instances, apart from the reviews in `Reviewed`."""

    task: Integers
    label: Integers  # as `number_labels` gives them
    ratio: Array  # from the models: the log likelihood ratio of faulty to sound
    sign: Array  # from the row itself: the odds that are added to those of a fault
    earlier: Array  # from reviews that were summed up before: the factor on those odds

    def of(self, places: Integers | NDArray[np.bool_]) -> "Clues":
        return Clues._make(column[places] for column in self)


def number_labels(labels: Sequence[tuple[str, str]]) -> Integers:
    """A label is one answer to one question, since "yes" or "B" alone means nothing. One that occurs once gets 0."""
    shared = (label for label, count in Counter(labels).items() if count > 1)
    numbers = {label: number for number, label in enumerate(shared, 1)}
    return np.array([numbers.get(label, 0) for label in labels], np.int64)


class Reviewed(NamedTuple):
    clues: Clues
    said: Array  # by instance and each of `Said`: how many reviews
    ruled: Array  # 1 where an adjudicator found a fault, -1 where they found none, and otherwise 0


@dataclass(frozen=True)
class Belief:
    rates: Array  # by task: the probability of each of RATES
    trust: float
    habits: Array  # on sound instances and on faulty ones: the probability of the first four of `Said`
    labels: Array  # by label: the factor on the odds of a fault. The last is for every later label

    def factors(self, clues: Clues) -> Array:
        """By instance: that of its label."""
        return np.asarray(self.labels[clues.label.clip(max=len(self.labels) - 1)])

    def chances(self, clues: Clues) -> Array:
        """For instances that have no review."""
        return np.asarray((self.rates[clues.task] * _faulty(self.with_labels(clues), self.trust)).sum(axis=1))

    def after_review(self, reviewed: Reviewed) -> Array:
        """For the instances that it learnt from. Their own reviews are in `rates` already, and count once."""
        return self.with_reviews(self.before_review(reviewed), reviewed)

    def before_review(self, reviewed: Reviewed) -> Array:
        """For the instances that it learnt from, with their own reviews taken out of `rates`."""
        faulty = _faulty(self.with_labels(reviewed.clues), self.trust)
        ratio = _review_ratios(reviewed, self.habits)
        others = self.rates[reviewed.clues.task] / (1 - faulty + faulty * ratio[:, None])
        return np.asarray((others * faulty).sum(axis=1) / others.sum(axis=1))

    def with_labels(self, clues: Clues) -> Clues:
        """The clues with what it has learnt of their labels summed up in `earlier`."""
        return clues._replace(earlier=clues.earlier * self.factors(clues))

    def with_reviews(self, before: Array, reviewed: Reviewed) -> Array:
        ratio = _review_ratios(reviewed, self.habits)
        return np.asarray(before * ratio / (1 - before + before * ratio))

    def summed_up(self, by_rate: Array, reviewed: Reviewed) -> tuple[Array, Array]:
        """`by_rate` with the reviews in it, and each instance's factor on `earlier`. With these and `with_labels`,
        nobody need read the reviews again.
        """
        ratio = _review_ratios(reviewed, self.habits)
        return _with_reviews(by_rate, self.with_labels(reviewed.clues), ratio, self.trust), ratio

    def rates_of_tasks(self) -> Array:
        """By task: the expected rate of faults."""
        return self.rates @ RATES


def learn(by_rate: Array, reviewed: Reviewed) -> Belief:
    """`by_rate` is what the models say of each task's rate."""
    habits = _HABITS / _HABITS.sum(axis=1, keepdims=True)
    belief = _given_habits(by_rate, reviewed, habits)
    for _ in range(3 if len(reviewed.said) else 0):
        after = belief.after_review(reviewed)
        seen = np.array([1 - after, after]) @ reviewed.said[:, :4] + _HABITS
        belief = replace(belief, labels=_label_factors(belief, reviewed))
        known = reviewed._replace(clues=belief.with_labels(reviewed.clues))
        habits = seen / seen.sum(axis=1, keepdims=True)
        belief = replace(_given_habits(by_rate, known, habits), labels=belief.labels)
    return belief


def _label_factors(belief: Belief, reviewed: Reviewed) -> Array:
    """For `Belief.labels`: how many more faults the reviews found under each label than all else would explain."""
    labels, places = np.unique(reviewed.clues.label, return_inverse=True)
    before, ratio = belief.before_review(reviewed), _review_ratios(reviewed, belief.habits)
    faulty = before / belief.factors(reviewed.clues)

    def heard(factors: Array) -> Array:
        """By label and factor: the log likelihood of the reviews."""
        odds, sound = np.outer(faulty, factors), 1 - before[:, None].clip(max=1)
        each = np.log((sound + odds * ratio[:, None]) / (sound + odds))
        return sums_by(places, each, len(labels)) * (labels > 0)[:, None]

    joint = heard(_FACTORS) + np.log(_FACTOR_PRIOR)
    they_differ = expit(logsumexp(joint, axis=1).sum() - heard(np.ones(1)).sum())
    factors = np.ones(labels[-1] + 2)
    factors[labels] += they_differ * (softmax(joint, axis=1) @ _FACTORS - 1)
    return factors


def _given_habits(by_rate: Array, reviewed: Reviewed, habits: Array) -> Belief:
    ratio, trusts = _review_ratios(reviewed, habits), np.array(list(_TRUST))

    def fit(trust: float) -> tuple[float, Array, Array]:
        """The evidence for this trust, the centres' probabilities, and each task's likelihood by rate."""
        by_task = _with_reviews(by_rate, reviewed.clues, ratio, trust)
        top = by_task.max(axis=1, keepdims=True)
        likelihood = np.exp(by_task - top)
        centres = np.log(likelihood @ _RATE_PRIORS.T).sum(axis=0) + _CENTRE_PRIOR
        return float(logsumexp(centres) + top.sum()), softmax(centres), likelihood

    trust = float(softmax([fit(each)[0] + np.log(prior) for each, prior in _TRUST.items()]) @ trusts)
    _, centres, likelihood = fit(trust)
    rates = likelihood * ((centres / (likelihood @ _RATE_PRIORS.T)) @ _RATE_PRIORS)
    return Belief(rates, trust, habits, np.ones(1))


def _with_reviews(by_rate: Array, clues: Clues, ratio: Array, trust: float) -> Array:
    heard = np.log1p(_faulty(clues, trust) * (ratio[:, None] - 1))
    return by_rate + sums_by(clues.task, heard, len(by_rate))


def _faulty(clues: Clues, trust: float) -> Array:
    """By instance and rate."""
    odds = np.exp(_LOG_ODDS + trust * clues.ratio.clip(-12, 12)[:, None]) + clues.sign[:, None]
    odds *= clues.earlier[:, None]
    return np.asarray(odds / (1 + odds))


def _review_ratios(reviewed: Reviewed, habits: Array) -> Array:
    sound, faulty = np.log(habits @ _COULD_BE.T)
    # What misleads one reviewer tends to mislead the next, so each further review counts for less.
    heard = reviewed.said @ (faulty - sound) / reviewed.said.sum(axis=1).clip(1) ** 0.25
    return np.asarray(np.exp(np.where(reviewed.ruled, 20 * reviewed.ruled, heard.clip(-12, 12))))


def sums_by(groups: Integers, rows: Array, count: int) -> Array:
    """Adds up the rows of each of `count` groups."""
    return np.stack([np.bincount(groups, column, count) for column in rows.T], axis=1).astype(float)
