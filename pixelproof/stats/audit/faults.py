"""Weighs every way in which a world's labels could be wrong. All masses are natural logarithms.

Someone of skill s knows the true answer with probability s, and otherwise guesses. A fault says what the true
answer is for each recorded one, so its likelihood differs from that of right labels by a few counts.
Each function takes many worlds, as NumPy spends longer on starting a small sum than on doing it.
"""

from collections.abc import Mapping, Sequence
from math import log
from typing import NamedTuple

import numpy as np

from pixelproof.stats.audit.counts import Array, Counts, batches, size_of
from pixelproof.stats.audit.evidence import AnswerClasses, World

SWAPPED, ONE_CLASS, EVERY_CLASS, SLIPPED = "swapped", "one class", "every class", "slipped"
_ODDS = {SWAPPED: 4, ONE_CLASS: 1, EVERY_CLASS: 1, SLIPPED: 4}
# Under a fault, the chance that someone who has seen a recorded answer follows its convention, with its prior.
_COPYING = {0.0: 0.6, 0.6: 0.3, 0.95: 0.1}
_IN_EVERY_FAMILY = 0.7


class Fault(NamedTuple):
    kind: str
    recorded: str = ""  # with one class or two, the class
    answer: str = ""  # what it should be, or the name of the slip
    family: str | None = None  # None: in every prompt family


class Masses(NamedTuple):
    total: float
    by_class: dict[str, float]  # of the faults that touch each class
    worldwide: float  # of those that touch every class
    likeliest: Fault


def log_sum(masses: Array, axis: int | tuple[int, ...] = -1) -> Array:
    top = masses.max(axis, keepdims=True, initial=-1e300)
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(np.exp(masses - top).sum(axis)) + top.squeeze(axis))


def masses_if_right(worlds: Sequence[World], skills: Mapping[float, float]) -> Array:
    """The likelihood of each world's answers under right labels. `skills` gives each skill's prior."""
    return log_sum(_by_skill(worlds, skills))


def masses_if_wrong(worlds: Sequence[World], skills: Mapping[float, float]) -> list[Masses]:
    """The likelihood of each world's answers, none of them "I can't tell", averaged over the faults."""
    found: dict[int, Masses] = {}
    for places, counts in batches(worlds):
        found.update(zip(places, _weigh([worlds[at] for at in places], counts, skills), strict=True))
    return [found[at] for at in range(len(worlds))]


def priors_by_class(classes: Sequence[str], labels: AnswerClasses) -> list[float]:
    """What `by_class` holds before any answer."""
    size = size_of(classes, labels)
    shares = [labels.shares.get(name, 1e-12) for name in classes]
    total, worldwide = sum(shares), _ODDS[EVERY_CLASS] + _ODDS[SLIPPED] * bool(labels.slips)
    odds = _all_odds(labels.slips)
    return [
        log((_ODDS[ONE_CLASS] * own + _ODDS[SWAPPED] * (own + (total - own) / (size - 1)) + worldwide) / odds)
        for own in shares
    ]


def _all_odds(slips: Sequence[str]) -> int:
    return sum(_ODDS.values()) - (0 if slips else _ODDS[SLIPPED])


def _by_skill(worlds: Sequence[World], skills: Mapping[float, float]) -> Array:
    given = np.array([sum([look.weight for look in looks]) for looks, _ in worlds])[:, None]
    matching = [[look.weight for look in looks if look.answer == look.recorded] for looks, _ in worlds]
    right = np.array(list(map(sum, matching)))[:, None]
    choices = np.array([labels.choices for _, labels in worlds])[:, None]
    skill, prior = np.array(list(skills)), np.array(list(skills.values()))
    stray = (1 - skill) / choices
    return np.asarray(
        np.log(prior / prior.sum()) + right * np.log(skill + stray) + (given - right) * np.log(stray)
    )


def _weigh(worlds: Sequence[World], counts: Counts, skills: Mapping[float, float]) -> list[Masses]:
    """The axes are those of `counts`, after a first one for each skill and rate of copying."""
    size, scopes, slips = counts.shape
    skill = np.array(list(skills)).repeat(len(_COPYING))[:, None, None, None]
    copying = np.array(list(_COPYING) * len(skills))[:, None, None, None]
    stray = (1 - skill) / np.array([labels.choices for _, labels in worlds])[:, None, None]
    # What one unit of each of `counts.against` adds to a fault's log likelihood.
    effects = [np.log(1 + skill / stray), np.log(1 - copying + copying / stray), np.log(1 - copying)]
    scope = [_IN_EVERY_FAMILY, *[(1 - _IN_EVERY_FAMILY) / (scopes - 1)] * (scopes - 1)] if scopes > 1 else [1]
    base = np.add.outer(_by_skill(worlds, skills), np.log(list(_COPYING.values()))).reshape(len(worlds), -1)
    base = base.T[:, :, None] + np.log(scope) - log(_all_odds(slips))

    rows = np.sum([counts.against[..., at] * effect for at, effect in enumerate(effects)], axis=0)
    # cell[..., r, a]: the log likelihood ratio of "what is recorded as r is really a".
    cell = counts.table * effects[0][..., None] + rows[..., :size, None]
    cell[..., range(size), range(size)] = -np.inf
    pair, each = np.log(counts.shares / (size - 1))[:, None, :, None], base[..., None, None]
    one = log_sum(cell + each, 0) + pair + log(_ODDS[ONE_CLASS])
    swap = log_sum(cell + cell.swapaxes(-1, -2) + each, 0) + pair + log(_ODDS[SWAPPED])
    swap = np.logaddexp(swap, swap.swapaxes(-1, -2))
    every = (log_sum(cell) - log(size - 1)).sum(axis=-1) + rows[..., size] + log(_ODDS[EVERY_CLASS])
    slipped = (
        counts.slipped * effects[0]
        + rows.sum(axis=-1, keepdims=True)
        + log(_ODDS[SLIPPED] / (len(slips) or 1))
    )
    wide = log_sum(np.concatenate([every[..., None], slipped], axis=-1) + base[..., None], 0)

    worldwide = log_sum(wide)
    totals = log_sum(np.array([log_sum(one, (2, 3)), log_sum(swap, (2, 3)) - log(2), worldwide]), 0)
    by_class = np.logaddexp(log_sum(np.concatenate([one, swap], axis=-1)), worldwide[..., None])
    faults = np.concatenate([part.reshape(len(worlds), scopes, -1) for part in (wide, swap, one)], axis=-1)
    where = totals.round(9).argmax(axis=1)  # of equals the first, whatever the rounding errors
    which = faults[range(len(worlds)), where].round(9).argmax(axis=1)
    columns = (log_sum(totals), log_sum(by_class, 1), log_sum(worldwide), where, which)
    return [
        Masses(
            total, dict(zip(names, masses, strict=False)), everywhere, _fault(number, at, names, labels, size)
        )
        for names, (_, labels), total, masses, everywhere, at, number in zip(
            counts.classes, worlds, *(column.tolist() for column in columns), strict=True
        )
    ]


def _fault(number: int, scope: int, classes: list[str], labels: AnswerClasses, size: int) -> Fault:
    """By its place in the order: every class, each slip, each swap, and each class recorded as another."""
    family = labels.families[scope - 1] if scope else None
    if number <= len(labels.slips):
        return (
            Fault(SLIPPED, "", labels.slips[number - 1], family)
            if number
            else Fault(EVERY_CLASS, family=family)
        )
    kind, pair = divmod(number - 1 - len(labels.slips), size * size)
    names = classes + [""] * size
    return Fault((SWAPPED, ONE_CLASS)[kind], names[pair // size], names[pair % size], family)
