"""Judges a world's labels by Bayes' rule, from blind human answers alone. docs/audit.md states the rule."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from math import exp, log

import numpy as np

from pixelproof.stats.audit.counts import Array
from pixelproof.stats.audit.evidence import AnswerClasses, Look, World
from pixelproof.stats.audit.faults import (
    EVERY_CLASS,
    Fault,
    Masses,
    log_sum,
    masses_if_right,
    masses_if_wrong,
)

SUSPECT_AT = 0.95
CONFIRMED_AT = 0.99
FEWEST_SCENES = 6  # to confirm: the prior alone is near the threshold, and it is only an assumption

PRIOR = {"right": 0.86, "wrong": 0.05, "unanswerable": 0.01, "too hard": 0.08}
# Each of these maps a rate to its prior.
_SKILLS = {0.97: 0.35, 0.87: 0.35, 0.7: 0.2, 0.5: 0.1}
_POOR_SKILLS = {0.3: 0.6, 0.0: 0.4}
_CANNOT_TELL = {0.02: 0.6, 0.1: 0.3, 0.3: 0.1}
_NOBODY_CAN_TELL = {0.6: 0.4, 0.9: 0.6}


class Status(StrEnum):
    SUSPECT = "suspect"
    OPEN = "open"
    CONFIRMED = "confirmed"


@dataclass(frozen=True)
class Finding:
    status: Status
    # Posterior probabilities. They add up to 1.
    right: float
    wrong: float
    unanswerable: float
    too_hard: float  # people do little better than chance, and their errors scatter: the labels are unknown
    fault: Fault  # the likeliest, if the labels are wrong
    scenes: float  # how many were answered
    unseen: tuple[str, ...]  # common classes that nobody has answered
    class_doubts: Mapping[str, float]
    worldwide_doubt: float

    @property
    def doubt(self) -> float:
        return self.wrong + self.unanswerable

    def doubt_of(self, label: str) -> float:
        """The probability that instances with this recorded answer are unfit."""
        return self.class_doubts.get(label, self.worldwide_doubt)


def judge(looks: Sequence[Look], labels: AnswerClasses) -> Finding:
    return judge_all([(looks, labels)])[0]


def judge_all(worlds: Sequence[World]) -> list[Finding]:
    """`judge` of each, many times faster than one by one."""
    # Most worlds of a large dataset have no answer yet, and differ in little but the names of their classes.
    kinds = [None if looks else _kind(labels) for looks, labels in worlds]
    distinct = [kind for kind in dict.fromkeys(kinds) if kind]
    found = iter(
        _judge([*(([], _numbered(*kind)) for kind in distinct), *(each for each in worlds if each[0])])
    )
    priors = {kind: next(found) for kind in distinct}
    return [
        _named(priors[kind], labels) if kind else next(found)
        for kind, (_, labels) in zip(kinds, worlds, strict=True)
    ]


def _kind(labels: AnswerClasses) -> tuple[tuple[float, ...], int, int, tuple[str, ...]]:
    return tuple(sorted(labels.shares.values())), labels.choices, len(labels.families), labels.slips


def _numbered(
    shares: tuple[float, ...], choices: int, families: int, slips: tuple[str, ...]
) -> AnswerClasses:
    numbered = {str(place): share for place, share in enumerate(shares)}
    return AnswerClasses(numbered, choices, tuple(map(str, range(families))), slips)


def _named(prior: Finding, labels: AnswerClasses) -> Finding:
    names = sorted(labels.shares, key=labels.shares.__getitem__)
    doubts = {names[int(place)]: doubt for place, doubt in prior.class_doubts.items()}
    return replace(prior, fault=Fault(EVERY_CLASS), unseen=tuple(labels.common), class_doubts=doubts)


def _judge(worlds: Sequence[World]) -> list[Finding]:
    answered = [([look for look in looks if look.answer is not None], labels) for looks, labels in worlds]
    scenes = np.array([sum([look.weight for look in looks]) for looks, _ in worlds], float)
    told = np.array([sum([look.weight for look in looks]) for looks, _ in answered], float)

    def telling(rates: Mapping[float, float]) -> Array:
        each = [log(prior) + (scenes - told) * log(r) + told * log(1 - r) for r, prior in rates.items()]
        return log_sum(np.array(each), 0)

    usual, guessed = telling(_CANNOT_TELL), masses_if_right(answered, _POOR_SKILLS)
    faults = masses_if_wrong(answered, _SKILLS)
    masses = np.array(
        [
            log(PRIOR["right"]) + usual + masses_if_right(answered, _SKILLS),
            log(PRIOR["wrong"]) + usual + [each.total for each in faults],
            log(PRIOR["unanswerable"]) + telling(_NOBODY_CAN_TELL) + guessed,
            log(PRIOR["too hard"]) + usual + guessed,
        ]
    )
    posteriors = np.exp(masses - log_sum(masses, 0)).T
    return list(map(_finding, answered, faults, posteriors.tolist(), scenes.tolist(), told.tolist()))


def _finding(answered: World, faults: Masses, posteriors: list[float], scenes: float, told: float) -> Finding:
    right, wrong, unanswerable, too_hard = posteriors
    seen = {look.recorded for look in answered[0]}
    unseen = tuple(label for label in answered[1].common if label not in seen)
    status = Status.OPEN
    if wrong + unanswerable >= SUSPECT_AT:
        status = Status.SUSPECT
    elif right >= CONFIRMED_AT and round(told, 6) >= FEWEST_SCENES and not unseen:
        status = Status.CONFIRMED

    def doubt(mass: float) -> float:
        return wrong * exp(mass - faults.total) + unanswerable

    return Finding(
        status=status,
        right=right,
        wrong=wrong,
        unanswerable=unanswerable,
        too_hard=too_hard,
        fault=faults.likeliest,
        scenes=scenes,
        unseen=unseen,
        class_doubts={label: doubt(mass) for label, mass in faults.by_class.items()},
        worldwide_doubt=doubt(faults.worldwide),
    )
