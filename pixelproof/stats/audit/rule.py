"""Judges a world's labels by Bayes' rule, from blind human answers alone. docs/audit.md states the rule."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from math import exp, log

from pixelproof.stats.audit.evidence import Labels, Look
from pixelproof.stats.audit.faults import EVERY_CLASS, Fault, log_sum, mass_if_right, masses_if_wrong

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


def judge(looks: Sequence[Look], labels: Labels) -> Finding:
    if looks:
        return _judge(looks, labels)
    # Most worlds of a large dataset have no answer yet, and differ in little but the names of their classes.
    names = sorted(labels.shares, key=labels.shares.__getitem__)
    shares = tuple(labels.shares[name] for name in names)
    found = _prior(shares, labels.choices, len(labels.families), labels.slips)
    doubts = {names[int(place)]: doubt for place, doubt in found.class_doubts.items()}
    return replace(found, fault=Fault(EVERY_CLASS), unseen=tuple(labels.common), class_doubts=doubts)


@lru_cache(maxsize=5000)
def _prior(shares: tuple[float, ...], choices: int, families: int, slips: tuple[str, ...]) -> Finding:
    numbered = {str(place): share for place, share in enumerate(shares)}
    return _judge([], Labels(numbered, choices, tuple(map(str, range(families))), slips))


def _judge(looks: Sequence[Look], labels: Labels) -> Finding:
    answered = [look for look in looks if look.answer is not None]
    scenes, told = sum(look.weight for look in looks), sum(look.weight for look in answered)

    def telling(rates: Mapping[float, float]) -> float:
        each = [log(prior) + (scenes - told) * log(r) + told * log(1 - r) for r, prior in rates.items()]
        return float(log_sum(each))

    usual, guessed = telling(_CANNOT_TELL), mass_if_right(answered, labels.choices, _POOR_SKILLS)
    faults = masses_if_wrong(answered, labels, _SKILLS)
    masses = [
        log(PRIOR["right"]) + usual + mass_if_right(answered, labels.choices, _SKILLS),
        log(PRIOR["wrong"]) + usual + faults.total,
        log(PRIOR["unanswerable"]) + telling(_NOBODY_CAN_TELL) + guessed,
        log(PRIOR["too hard"]) + usual + guessed,
    ]
    total = float(log_sum(masses))
    right, wrong, unanswerable, too_hard = (exp(mass - total) for mass in masses)

    seen = {look.recorded for look in answered}
    unseen = tuple(label for label in labels.common if label not in seen)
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
