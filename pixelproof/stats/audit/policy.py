"""Chooses where a targeted study spends its next reviews."""

import heapq
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp, log

from pixelproof.stats.audit.evidence import AnswerClasses, Look, World
from pixelproof.stats.audit.faults import Masses, masses_if_right, masses_if_wrong, priors_by_class
from pixelproof.stats.audit.rule import Finding, Status

RANDOM_SHARE = 0.2
MOST_PER_WORLD = 60  # a world that is still open after this many instances needs an adjudicator, not more
MOST_PER_ROUND = 3  # of one world, since the first answers may settle it
_UNANSWERED = 0.3  # what is left of a world's priority for each of its instances that awaits an answer
_MODEL_SKILLS = dict.fromkeys((0.95, 0.8, 0.6, 0.4, 0.2), 1.0)
_MODEL_TRUST = 5
_MOST_MODEL_RATIO = 100  # models share biases, so their agreement is never worth more than this


def model_lift(looks: Sequence[Look], labels: AnswerClasses) -> dict[str, float]:
    """By answer class, the factor by which the models' answers raise its priority. It is never under 1."""
    return model_lifts([(looks, labels)])[0]


def model_lifts(worlds: Sequence[World]) -> list[dict[str, float]]:
    """`model_lift` of each, many times faster than one by one."""
    answered = [world for world in worlds if world[0]]
    right = masses_if_right(answered, _MODEL_SKILLS).tolist()
    lifts = map(_lift, answered, right, masses_if_wrong(answered, _MODEL_SKILLS))
    return [next(lifts) if looks else {} for looks, _ in worlds]


def _lift(world: World, right: float, wrong: Masses) -> dict[str, float]:
    priors = priors_by_class(list(wrong.by_class), world[1])
    return {
        label: 1 + _MODEL_TRUST * exp(min(mass - prior - right, log(_MOST_MODEL_RATIO)))
        for (label, mass), prior in zip(wrong.by_class.items(), priors, strict=True)
    }


@dataclass(frozen=True)
class WorldInPlay:
    """A world as the policy sees it. The mappings are by answer class."""

    finding: Finding
    lift: Mapping[str, float]
    stock: Mapping[str, int]  # instances that could be asked
    asked: Mapping[str, int]  # instances that are in the study
    unanswered: int = 0

    @cached_property
    def wanted(self) -> bool:
        return self.finding.status == Status.OPEN and sum(self.asked.values()) < MOST_PER_WORLD

    @cached_property
    def choices(self) -> list[tuple[float, str]]:
        """The classes to ask next, in order, each with its priority."""
        taken: Counter[str] = Counter()
        found: list[tuple[float, str]] = []
        room = min(MOST_PER_ROUND, MOST_PER_WORLD - sum(self.asked.values())) if self.wanted else 0
        while len(found) < room and (left := [c for c, count in self.stock.items() if count > taken[c]]):
            priority, label = max((self._priority(each, taken[each]), each) for each in left)
            found.append((priority * _UNANSWERED ** (self.unanswered + len(found)), label))
            taken[label] += 1
        return found

    def _priority(self, label: str, taken: int) -> float:
        # Dividing by what was asked brings every class its turn, whatever the doubts.
        return self.finding.doubt_of(label) * self.lift.get(label, 1) / (1 + self.asked.get(label, 0) + taken)


@dataclass(frozen=True)
class Budget:
    """In instances."""

    total: int
    random_share: float
    spent: int = 0
    spent_at_random: int = 0
    random_left: int = 0


@dataclass(frozen=True)
class Round:
    targeted: list[tuple[int, str]]  # a target's position, and the class to ask
    at_random: int


def round_size(worlds: int) -> int:
    """Small, so that each answer soon counts; larger with many worlds, where planning costs more."""
    return max(8, worlds // 25)


def plan_round(targets: Sequence[WorldInPlay], budget: Budget, rng: random.Random) -> Round:
    """Empty once the budget is spent or no open world has an instance left. Each round holds both shares."""
    size = min(round_size(len(targets)), budget.total - budget.spent)
    offers = [
        (priority, rng.random(), position, label)
        for position, target in enumerate(targets)
        for priority, label in target.choices
    ]
    if not offers:
        return Round([], 0)
    while True:
        due = round(budget.random_share * (budget.spent + size)) - budget.spent_at_random
        at_random = max(0, min(due, size, budget.random_left))
        if size - at_random <= len(offers):
            return Round([offer[2:] for offer in heapq.nlargest(size - at_random, offers)], at_random)
        size -= 1
