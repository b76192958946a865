"""Weighs every way in which a world's labels could be wrong. All masses are natural logarithms.

Someone of skill s knows the true answer with probability s, and otherwise guesses. A fault says what the true
answer is for each recorded one, so its likelihood differs from that of right labels by a few counts.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pixelproof.stats.audit.evidence import Labels, Look

Array = NDArray[np.float64]
log_sum = np.logaddexp.reduce

SWAPPED, ONE_CLASS, EVERY_CLASS, SLIPPED = "swapped", "one class", "every class", "slipped"
_ODDS = {SWAPPED: 4, ONE_CLASS: 1, EVERY_CLASS: 1, SLIPPED: 4}
# Under a fault, the chance that someone who has seen a recorded answer follows its convention, with its prior.
_COPYING = {0.0: 0.6, 0.6: 0.3, 0.95: 0.1}
_MOST_CLASSES = 24  # pairs of classes are weighed one by one, and open answers can have thousands


class Fault(NamedTuple):
    kind: str
    recorded: str = ""  # with one class or two, the class
    answer: str = ""  # what it should be, or the name of the slip
    family: str | None = None  # None: in every prompt family


@dataclass(frozen=True)
class Masses:
    total: float
    by_class: dict[str, float]  # of the faults that touch each class
    worldwide: float  # of those that touch every class
    likeliest: Fault


def mass_if_right(looks: Sequence[Look], choices: int, skills: Mapping[float, float]) -> float:
    """The likelihood of the answers under right labels. `skills` gives each skill's prior."""
    return float(log_sum(_by_skill(looks, choices, skills)))


def masses_if_wrong(looks: Sequence[Look], labels: Labels, skills: Mapping[float, float]) -> Masses:
    """The likelihood of the answers, none of them "I can't tell", averaged over the faults."""
    classes = _classes(looks, labels)
    skill, copying = np.array(list(skills)).repeat(len(_COPYING)), np.array(list(_COPYING) * len(skills))
    stray = (1 - skill) / labels.choices
    # What one unit of each of `_counts` adds to a fault's log likelihood, at each skill and rate of copying.
    effects = np.log([1 + skill / stray, 1 - copying + copying / stray, 1 - copying])
    base = np.add.outer(_by_skill(looks, labels.choices, skills), np.log(list(_COPYING.values()))).ravel()
    scopes: dict[str | None, float] = {None: 1.0}
    if len(labels.families) > 1:
        scopes = {None: 0.7, **dict.fromkeys(labels.families, 0.3 / len(labels.families))}
    parts = [
        _weigh(
            [look for look in looks if family in (None, look.family)],
            labels,
            classes,
            family,
            effects,
            base + np.log(prior),
        )
        for family, prior in scopes.items()
    ]
    if len(parts) == 1:
        return parts[0]
    by_class = log_sum([list(part.by_class.values()) for part in parts])
    return Masses(
        total=float(log_sum([part.total for part in parts])),
        by_class=dict(zip(classes, by_class.tolist(), strict=True)),
        worldwide=float(log_sum([part.worldwide for part in parts])),
        likeliest=max(parts, key=lambda part: part.total).likeliest,
    )


def _by_skill(looks: Sequence[Look], choices: int, skills: Mapping[float, float]) -> Array:
    right = sum(look.weight for look in looks if look.answer == look.recorded)
    wrong = sum(look.weight for look in looks) - right
    skill, prior = np.array(list(skills)), np.array(list(skills.values()))
    stray = (1 - skill) / choices
    return np.asarray(np.log(prior / prior.sum()) + right * np.log(skill + stray) + wrong * np.log(stray))


def _classes(looks: Sequence[Look], labels: Labels) -> list[str]:
    met = Counter(str(label) for look in looks for label in (look.recorded, look.answer))
    ranked = sorted({*met, *labels.shares}, key=lambda each: (-met[each], -labels.shares.get(each, 0), each))
    return ranked[:_MOST_CLASSES]


def _counts(looks: Sequence[Look], classes: list[str], size: int) -> tuple[Array, Array]:
    """The confusion table, and what each class tells against a fault in it. The last place is for all others.

    That is: its matching answers (negated), those of them given after a reveal, and the others given after one.
    """
    place = {label: number for number, label in enumerate(classes)}
    table, against = np.zeros((size + 1, size + 1)), np.zeros((size + 1, 3))
    for look in looks:
        row, matches = place.get(look.recorded, size), look.answer == look.recorded
        if matches:
            against[row, 0] -= look.weight
        else:
            table[row, place.get(str(look.answer), size)] += look.weight
        if look.after_reveal:
            against[row, 1 if matches else 2] += look.weight
    return table[:size, :size], against


def _weigh(
    looks: Sequence[Look], labels: Labels, classes: list[str], family: str | None, effects: Array, base: Array
) -> Masses:
    size = max(len(classes), min(labels.choices, _MOST_CLASSES))
    names = classes + [""] * (size - len(classes))  # options that nobody has recorded or given
    table, against = _counts(looks, classes, size)
    rows = against @ effects
    # cell[r, a]: the log likelihood ratio of "what is recorded as r is really a".
    cell = table[:, :, None] * effects[0] + rows[:size, None, :]
    cell[range(size), range(size)] = -np.inf
    base = base - np.log(sum(odds for kind, odds in _ODDS.items() if kind != SLIPPED or labels.slips))
    pair = np.log([[labels.shares.get(name, 1e-12) / (size - 1)] for name in names])
    one = log_sum(cell + base, axis=2) + pair + np.log(_ODDS[ONE_CLASS])
    swap = log_sum(cell + cell.transpose(1, 0, 2) + base, axis=2) + pair + np.log(_ODDS[SWAPPED])
    swap = np.logaddexp(swap, swap.T)

    every = (log_sum(cell, axis=1) - np.log(size - 1)).sum(axis=0) + rows[size]
    faults = {Fault(EVERY_CLASS, family=family): log_sum(every + base) + np.log(_ODDS[EVERY_CLASS])}
    for slip in labels.slips:
        ratio = sum(look.weight for look in looks if look.slip == slip) * effects[0] + rows.sum(axis=0)
        prior = np.log(_ODDS[SLIPPED] / len(labels.slips))
        faults[Fault(SLIPPED, answer=slip, family=family)] = log_sum(ratio + base) + prior
    worldwide = log_sum(list(faults.values()))
    for kind, masses in ((SWAPPED, swap), (ONE_CLASS, one)):
        row, column = divmod(int(masses.argmax()), size)
        faults[Fault(kind, names[row], names[column], family)] = masses[row, column]
    by_class = np.logaddexp(log_sum(np.logaddexp(one, swap), axis=1), worldwide)
    return Masses(
        total=float(log_sum([log_sum(one.ravel()), log_sum(swap.ravel()) - np.log(2), worldwide])),
        by_class=dict(zip(classes, by_class.tolist(), strict=False)),
        worldwide=float(worldwide),
        likeliest=max(faults, key=faults.__getitem__),
    )
