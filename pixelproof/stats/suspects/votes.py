"""What the models' answers say about each instance, and about each task's rate of faults.

Models err together, so their answers to an instance are not independent votes. They are taken as draws from an urn
that leans towards the true answer and towards what was drawn before (a Dirichlet-multinomial). The first model that
gives an answer then counts for much, and the tenth for little. Both leanings are fitted to the dataset.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, logsumexp, softmax

from pixelproof.stats.suspects.rates import MEAN_RATE, RATES, USUAL_PRIOR, Array, Integers, sums_by

KEY = 0  # the code of every answer that the label accepts

# A panel of skill s knows the answer with probability s, and otherwise guesses. Each task has its own.
_SKILLS = np.array([0.02, 0.1, 0.2, 0.35, 0.5, 0.62, 0.72, 0.8, 0.87, 0.92, 0.96, 0.985])
# The urn's size. In a small one the models nearly always agree; in a large one their errors are independent.
_URNS = (0.3, 0.6, 1.2, 2.5, 5.0, 12.0, 40.0)
_WRONG_KEYS = (
    0.5  # the share of faults in which another answer is right. In the rest, the question is unclear.
)
_SKILL_IF_UNCLEAR = 0.8
TRAPS = 0.005  # the share of sound instances that lead every model to one wrong answer
# A task on which models do badly may be hard, or full of faults. This share of the evidence is read the second way.
_POOLING = 0.8
# The urn is only roughly true, so a task's answers never weigh more for its rate than this many instances would.
_MOST_PER_TASK = 60
SAMPLE = 4000  # instances from which the urn and the models' likeness are fitted


class Votes(NamedTuple):
    """One entry for each answer that a model gave. Answers that agree have one code."""

    instance: Integers
    model: Integers
    answer: Integers


@dataclass(frozen=True)
class Weighed:
    ratios: Array  # by instance: the log likelihood ratio of faulty to sound
    by_rate: Array  # by task and each of RATES: the log likelihood
    weights: Array  # by model


class _Tally(NamedTuple):
    """The models' weight behind each instance's key, and behind each other answer that it was given."""

    choices: Array
    key: Array
    instance: Integers
    other: Array


def weigh(votes: Votes, *, tasks: Integers, choices: Array) -> Weighed:
    """`tasks` numbers each instance's task from 0. `choices` says how many answers a guess has to choose from."""
    count = int(tasks.max(initial=-1)) + 1
    if not len(votes.instance):
        return Weighed(np.zeros(len(tasks)), np.zeros((count, len(RATES))), np.zeros(0))
    weights = weights_of(votes, choices)
    answered, places = np.unique(votes.instance, return_inverse=True)
    votes, own, choices = votes._replace(instance=places), tasks[answered], choices[answered]
    sample, step = _sample(votes)
    urn = _fit_urn(_tally(sample, weights, choices[::step]), own[::step])
    sound, faulty = _likelihoods(_tally(votes, weights, choices), urn)

    # The axes are the task, the skill and the rate.
    ratio, base = np.exp(faulty - sound), sums_by(own, sound, count)
    joint = np.stack([base + sums_by(own, np.log1p(rate * (ratio - 1)), count) for rate in RATES], axis=-1)
    joint *= _tempering(own, count)[:, None, None]
    by_skill = logsumexp(joint + USUAL_PRIOR, axis=2)
    usual = np.log(_usual_skills(by_skill[np.unique(own)]))
    skills = softmax(by_skill + usual, axis=1)[own]
    pooled = np.log(skills.mean(axis=0) + 1e-12)
    as_any = logsumexp(faulty + pooled, axis=1) - logsumexp(sound + pooled, axis=1)
    ratios = np.zeros(len(tasks))
    ratios[answered] = (1 - _POOLING) * (skills * (faulty - sound)).sum(axis=1) + _POOLING * as_any
    by_rate = (1 - _POOLING) * logsumexp(joint + usual[:, None], axis=1)
    by_rate += _POOLING * by_rate_of(as_any, own, count)
    return Weighed(ratios, by_rate - by_rate.max(axis=1, keepdims=True), weights)


def weights_of(votes: Votes, choices: Array) -> Array:
    """By model. The weightiest has 1."""
    weights = _skills(votes, choices) / _copies(_sample(votes)[0], int(votes.model.max()) + 1)
    return np.asarray(weights / weights.max())


def by_rate_of(ratios: Array, tasks: Integers, count: int) -> Array:
    """By task and each of RATES: the log likelihood of these instances' evidence."""
    heard = sums_by(tasks, np.log1p(RATES * np.expm1(ratios)[:, None]), count)
    return _tempering(tasks, count)[:, None] * heard


def _tempering(tasks: Integers, count: int) -> Array:
    return np.asarray(np.minimum(1, _MOST_PER_TASK / np.bincount(tasks, minlength=count).clip(1)))


def _sample(votes: Votes) -> tuple[Votes, int]:
    """The votes on an even sample of the answered instances, and the step between those."""
    places = np.unique(votes.instance, return_inverse=True)[1]
    step = int(places.max()) // SAMPLE + 1
    kept = places % step == 0
    return Votes(places[kept] // step, votes.model[kept], votes.answer[kept]), step


def _skills(votes: Votes, choices: Array) -> Array:
    """Each model's log odds of being right, above those of a guess. One that only guesses weighs next to nothing."""
    given = np.bincount(votes.model)
    right = np.bincount(votes.model, votes.answer == KEY)
    lucky = (np.bincount(votes.model, 1 / choices[votes.instance]) + 0.25) / (given + 1)
    accuracy = (right + 4 * (right.sum() + 1) / (given.sum() + 2)) / (given + 4)
    return np.asarray(np.log(accuracy / (1 - accuracy) * (1 - lucky) / lucky).clip(0.05))


def _copies(votes: Votes, models: int) -> Array:
    """How many models, itself included, make each one's errors. Two runs of one model share one vote."""
    table = np.full((int(votes.instance.max()) + 1, models), -1)
    table[votes.instance, votes.model] = votes.answer
    copies = np.ones(models)
    for model in range(models):
        own = table[:, [model]]
        erring = (own >= 0) & (table >= 0) & ((own != KEY) | (table != KEY))
        likeness = (erring & (table == own)).sum(axis=0) / (erring.sum(axis=0) + 1)
        copies[model] += (np.delete(likeness, model) ** 6).sum()
    return copies


def _tally(votes: Votes, weights: Array, choices: Array) -> _Tally:
    weight, against = weights[votes.model], votes.answer != KEY
    codes = int(votes.answer.max()) + 1
    cells, places = np.unique(votes.instance[against] * codes + votes.answer[against], return_inverse=True)
    key = np.bincount(votes.instance, weight * ~against, len(choices)).astype(float)
    return _Tally(
        choices, key, cells // codes, np.bincount(places, weight[against], len(cells)).astype(float)
    )


def _likelihoods(tally: _Tally, urn: float) -> tuple[Array, Array]:
    """By instance and skill: the log likelihood of the answers if it is sound, and if it is faulty."""
    size, at = len(tally.key), tally.instance
    total = tally.key + np.bincount(at, tally.other, size)
    # Few pairs of a weight and a number of choices occur, and each is worked out once.
    pairs, places = np.unique(
        np.concatenate([tally.key + 1j * tally.choices, tally.other + 1j * tally.choices[at]]),
        return_inverse=True,
    )
    weight, choices = pairs.real[:, None], pairs.imag[:, None]

    def rising(start: Array | float, steps: Array) -> Array:
        return np.asarray(gammaln(start + steps) - gammaln(start))

    def if_key_is_true(skills: Array) -> tuple[Array, Array, Array]:
        """The likelihood, and the factor that being true gives to the key and to each other answer."""
        stray = urn * (1 - skills) / choices
        if_false, if_true = rising(stray, weight), rising(stray + urn * skills, weight)
        whole = (
            if_true[places[:size]] + sums_by(at, if_false[places[size:]], size) - rising(urn, total)[:, None]
        )
        factors = (if_true - if_false)[places]
        return whole, factors[:size], factors[size:]

    sound, key_factor, other_factors = if_key_is_true(_SKILLS)
    unclear = if_key_is_true(_SKILLS * _SKILL_IF_UNCLEAR)[0]
    # Any other answer may be the true one. Those that no model gave have a factor of 1.
    gain = sums_by(tally.instance, np.expm1(other_factors.clip(max=200)), size) / (tally.choices[:, None] - 1)
    wrong_key = sound - key_factor + np.log1p(gain)
    sound = np.logaddexp(sound + np.log1p(-TRAPS), wrong_key + np.log(TRAPS))
    return sound, np.logaddexp(wrong_key + np.log(_WRONG_KEYS), unclear + np.log(1 - _WRONG_KEYS))


def _fit_urn(tally: _Tally, tasks: NDArray[np.int64]) -> float:
    places = np.unique(tasks, return_inverse=True)[1]

    def fit(urn: float) -> float:
        sound, faulty = _likelihoods(tally, urn)
        either = np.logaddexp(sound + np.log1p(-MEAN_RATE), faulty + np.log(MEAN_RATE))
        by_task = sums_by(places, either, int(places.max()) + 1)
        # The last term is a prior. It decides where the answers cannot, as with a single model.
        return float(
            logsumexp(by_task + np.log(_usual_skills(by_task)), axis=1).sum() - np.log(urn / 1.2) ** 2
        )

    return max(_URNS, key=fit)


def _usual_skills(by_task: Array) -> Array:
    """How the skills are spread over the tasks, so that a small task borrows from the others."""
    shares = np.full(len(_SKILLS), 1 / len(_SKILLS))
    for _ in range(10):
        shares = (softmax(by_task + np.log(shares), axis=1).sum(axis=0) + 0.25) / (len(by_task) + 3)
    return shares
