"""What each model would score if every instance were checked, from the checks that were made.

A checked instance counts as it was found. The others are grouped by how suspect they are, and by whether the model
agrees with their key, since faults are common where it does not. Each group is taken to hold faults as the checked
instances that are like it do. The interval comes from drawing those rates, and then the faults, many times.
"""

from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pixelproof.stats.intervals import Estimate

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_DRAWS = 4000
# Jeffreys's prior: in each group, half an instance that is sound and half an instance that is faulty.
_SOUND, _DROPPED, _REKEYED = 0.5, 0.25, 0.25


@dataclass(frozen=True)
class Checks:
    """What people have looked at. Each array has an entry for every instance."""

    judged: Flags  # it has a ruling or a verdict
    flagged: Flags  # its verdicts call it faulty, and no ruling says yet what follows
    weight: Floats  # how many instances it stands for, if it was drawn at random and then judged. Otherwise 0
    suspicion: Floats  # before its own review. Only the order matters
    # The weights of random instances that an update has mended or removed. It may have mended all their like too, or
    # none, so they count as flags that no ruling has settled.
    lost: Floats = field(default_factory=lambda: np.zeros(0))

    def suspect(self) -> Flags:
        """The top of the order, as far down as most instances were picked for a look."""
        order = np.argsort(-self.suspicion, kind="stable")
        lead = np.cumsum(np.where(self.weight > 0, 0, np.where(self.judged, 1, -1))[order])
        if not len(lead) or lead.max() <= 0:
            return np.zeros(len(order), bool)
        # Among equals a hunt takes any, so those that it left are like those that it took.
        return np.asarray(self.suspicion >= self.suspicion[order[lead.argmax()]])


@dataclass(frozen=True)
class ModelScores:
    """From 0 to 1, and NaN where the instance does not count."""

    recorded: Floats  # by the label that it had when it was picked for a look
    final: Floats
    worth: Floats  # each instance's weight in the model's mean
    lost: Floats = field(default_factory=lambda: np.zeros(0))  # as `recorded`, for each of `Checks.lost`


class IfVerified:
    def __init__(self, checks: Checks) -> None:
        self._checks, self._suspect = checks, checks.suspect()

    def score(self, model: ModelScores) -> Estimate:
        draws = self._draws([model])[:, 0]
        low, value, high = np.quantile(draws, [0.025, 0.5, 0.975]).tolist()
        return Estimate(value, low, high, n=int((self._checks.weight > 0).sum()))

    def is_ahead(self, first: ModelScores, second: ModelScores) -> bool:
        """Whether the 95% interval of the first's lead lies above 0. Most faults move both alike, so it is paired."""
        draws = self._draws([first, second])
        return bool(np.quantile(draws[:, 0] - draws[:, 1], 0.025) > 0)

    def _draws(self, models: list[ModelScores]) -> Floats:
        """By draw and model."""
        checks, rng = self._checks, np.random.default_rng(0)
        recorded = np.column_stack([each.recorded for each in models])
        final = np.column_stack([each.final for each in models])
        counts = ~np.isnan(final).any(axis=1)
        known = counts & checks.judged & ~checks.flagged
        worth = models[0].worth / models[0].worth.max()
        totals = np.tile(np.append(worth[known] @ final[known], worth[known].sum()), (_DRAWS, 1))
        # The group of an instance is fixed before its check, which is why a checked one goes by its recorded score.
        before = np.where(checks.judged[:, None], recorded, final)
        had_score = ~np.isnan(before).any(axis=1)
        lost = np.column_stack([each.lost for each in models])
        for is_suspect, *agrees in product((False, True), repeat=1 + len(models)):
            group = had_score & (self._suspect == is_suspect) & ((before >= 0.5) == agrees).all(axis=1)
            unseen, flagged = (group & counts & each for each in (~checks.judged, checks.flagged))
            if not (unseen | flagged).any():
                continue
            # Nearly all of the suspects were checked, so there every check is a fair sample.
            weights = np.where(group, checks.judged if is_suspect else checks.weight, 0.0)
            # One that a model never answered may belong to either of its groups.
            alike = (np.isnan(lost) | ((lost >= 0.5) == agrees)).all(axis=1) & (not is_suspect)
            own = worth[unseen | flagged]
            usual = own @ final[unseen | flagged] / own.sum()
            sample = np.flatnonzero(weights)
            settled = sample[~checks.flagged[sample]]
            waiting = np.append(weights[sample[checks.flagged[sample]]], checks.lost[alike])
            seen = _Sample(weights[settled], (final - before)[settled], waiting)
            drawn = _group(rng, usual, seen, int(unseen.sum()), int(flagged.sum()))
            totals += own.mean() * drawn
        return np.asarray(totals[:, :-1] / totals[:, -1:].clip(1e-12)).clip(0, 1)


class _Sample(NamedTuple):
    """The checked instances that stand for a group."""

    weights: Floats  # of those whose outcome is known
    moves: Floats  # by instance and model, how that changed its score
    waiting: Floats  # the weights of the others


def _group(rng: np.random.Generator, usual: Floats, sample: _Sample, unseen: int, flagged: int) -> Floats:
    """By draw: what a group's open instances add to each model's total score, and to the count."""
    weights = np.append(sample.weights, sample.waiting)
    # Unequal weights say less than as many equal ones.
    scale = weights.sum() / (weights @ weights) if len(weights) else 1
    seen, places = np.unique(_outcomes(usual, sample.moves), axis=0, return_inverse=True)
    imagined, prior = _possible_outcomes(usual)
    shares = np.concatenate([prior, np.bincount(places.ravel(), scale * sample.weights, len(seen))])
    drawn = rng.multinomial(unseen, rng.dirichlet([*shares, scale * sample.waiting.sum() + 1e-9], _DRAWS))
    # What is flagged and not ruled on may yet turn out in any way.
    ruled = rng.multinomial(flagged + drawn[:, -1], rng.dirichlet(prior, _DRAWS))
    return np.asarray(drawn[:, :-1] @ np.vstack([imagined, seen]) + ruled @ imagined)


def _outcomes(usual: Floats, moves: Floats) -> Floats:
    """For each instance, its scores and then 1 if it counts. One that was dropped has only zeros."""
    kept = ~np.isnan(moves).any(axis=1, keepdims=True)
    return np.where(kept, np.hstack([usual + moves, kept]), 0.0)


def _possible_outcomes(usual: Floats) -> tuple[Floats, Floats]:
    """With their prior. Under a new key, the models that gave the old one are wrong, and others may be right."""
    keys = list(product(*([0.0] if score >= 0.5 else [0.0, 1.0] for score in usual)))
    keys = [each for each in keys if any(each)] or keys
    outcomes = [(*usual, 1.0), (0.0,) * (len(usual) + 1), *((*each, 1.0) for each in keys)]
    return np.array(outcomes), np.array([_SOUND, _DROPPED, *[_REKEYED / len(keys)] * len(keys)])
