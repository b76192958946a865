"""Runs the rule and the policy on simulated worlds, reviewers and models."""

import random
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from math import inf

from pixelproof.stats.audit import policy
from pixelproof.stats.audit.evidence import AnswerClasses, Look, model_weight
from pixelproof.stats.audit.rule import Finding, Status, judge

CLASSES = ("a", "b", "c", "d")
_LABELS = AnswerClasses(dict.fromkeys(CLASSES, 1 / len(CLASSES)), len(CLASSES))
_STOCK = dict.fromkeys(CLASSES, policy.MOST_PER_WORLD)  # fresh instances never run out
_MODEL_INSTANCES = 5


@dataclass(frozen=True)
class Scenario:
    targeted: bool = True  # else every review is of an instance drawn at random
    worlds: int = 200
    wrong: int = 10  # worlds with two answers swapped
    budget: int = 20_000
    random_share: float = policy.RANDOM_SHARE
    reviewers: int = 4
    accuracy: float = 0.9
    reveal_batch: int | None = None  # None: recorded answers are never shown
    adapting: float = 0.0  # the chance of taking up a wrong world's convention, each time that it is shown
    models: int = 0
    model_classes_covered: bool = True  # their five instances hold every class; else they are drawn at random
    correlated: float = 0.0  # the chance that all models give one and the same answer to an instance
    biased_worlds: int = 0  # right worlds in which every model swaps two answers


@dataclass(frozen=True)
class Run:
    reviews_to_find_all: float  # infinite if that never happens
    reviews: int  # at the end; random sampling ends when all are found
    found: int
    false_suspects: int
    wrongly_confirmed: int
    still_open: int


@dataclass
class _World:
    truth: dict[str, str]  # the true answer for each recorded one
    lift: dict[str, float]
    looks: list[Look] = field(default_factory=list)
    revealed_to: set[int] = field(default_factory=set)
    adapted: set[int] = field(default_factory=set)

    def target(self) -> policy.WorldInPlay:
        asked = Counter(look.recorded for look in self.looks)
        return policy.WorldInPlay(_judge(tuple(sorted(self.looks))), self.lift, _STOCK, asked)


@lru_cache(maxsize=50_000)
def _judge(looks: tuple[Look, ...]) -> Finding:
    """Most worlds have the same few answers as many another."""
    return judge(looks, _LABELS)


def simulate(scenario: Scenario, *, seed: int) -> Run:
    """Every instance gets one review, and the random share counts as reviews."""
    rng = random.Random(seed)
    worlds = [_world(scenario, number, rng) for number in range(scenario.worlds)]
    targets = [world.target() for world in worlds]
    locked: list[list[tuple[_World, str]]] = [[] for _ in range(scenario.reviewers)]
    spent, at_random, found_at = 0, 0, inf
    while spent < scenario.budget and (scenario.targeted or found_at == inf):
        budget = policy.Budget(scenario.budget, scenario.random_share, spent, at_random, scenario.budget)
        planned = policy.Round([], policy.round_size(len(worlds)))
        planned = policy.plan_round(targets, budget, rng) if scenario.targeted else planned
        drawn = [(rng.randrange(len(worlds)), rng.choice(CLASSES)) for _ in range(planned.at_random)]
        if not (asked := planned.targeted + drawn):
            break
        for number, recorded in asked:
            person = rng.randrange(scenario.reviewers)
            _review(scenario, worlds[number], recorded, person, locked[person], rng)
        for number in {number for number, _ in asked}:
            targets[number] = worlds[number].target()
        spent, at_random = spent + len(asked), at_random + len(drawn)
        if all(target.finding.status == Status.SUSPECT for target in targets[: scenario.wrong]):
            found_at = min(found_at, spent)
    statuses = [target.finding.status for target in targets]
    wrong, right = statuses[: scenario.wrong], statuses[scenario.wrong :]
    return Run(
        reviews_to_find_all=found_at,
        reviews=spent,
        found=wrong.count(Status.SUSPECT),
        false_suspects=right.count(Status.SUSPECT),
        wrongly_confirmed=wrong.count(Status.CONFIRMED),
        still_open=statuses.count(Status.OPEN),
    )


def _world(scenario: Scenario, number: int, rng: random.Random) -> _World:
    """The wrong worlds come first, then those that mislead the models. The policy breaks ties by lot."""
    first, second = rng.sample(CLASSES, 2)
    plain = {label: label for label in CLASSES}
    swapped = plain | {first: second, second: first}
    believed = swapped if number < scenario.wrong + scenario.biased_worlds else plain
    accuracy = rng.uniform(0.4, 1)
    covered = CLASSES if scenario.model_classes_covered else ()
    looks = []
    for recorded in (*covered, *rng.choices(CLASSES, k=_MODEL_INSTANCES - len(covered))):
        given = [_answer(believed[recorded], accuracy, rng) for _ in range(scenario.models)]
        given = given[:1] * len(given) if rng.random() < scenario.correlated else given
        looks += [Look(recorded, answer, model_weight(len(given))) for answer in given]
    return _World(swapped if number < scenario.wrong else plain, policy.model_lift(looks, _LABELS))


def _review(
    scenario: Scenario,
    world: _World,
    recorded: str,
    person: int,
    locked: list[tuple[_World, str]],
    rng: random.Random,
) -> None:
    meant = recorded if person in world.adapted else world.truth[recorded]
    answer = _answer(meant, scenario.accuracy, rng)
    world.looks.append(Look(recorded, answer, after_reveal=person in world.revealed_to))
    locked.append((world, recorded))
    if len(locked) == scenario.reveal_batch:
        for shown, label in locked:
            shown.revealed_to.add(person)
            if shown.truth[label] != label and rng.random() < scenario.adapting:
                shown.adapted.add(person)
        locked.clear()


def _answer(meant: str, accuracy: float, rng: random.Random) -> str:
    return meant if rng.random() < accuracy else rng.choice([each for each in CLASSES if each != meant])
