import random

import pytest

from pixelproof.stats.audit.evidence import AnswerClasses, Look
from pixelproof.stats.audit.faults import masses_if_wrong, priors_by_class
from pixelproof.stats.audit.policy import model_lift, model_lifts
from pixelproof.stats.audit.rule import judge, judge_all


def random_world(rng):
    sizes = {str(at): rng.randint(1, 5) for at in range(rng.choice([1, 2, 4, 30]))}
    shares = {name: size / sum(sizes.values()) for name, size in sizes.items()}
    labels = AnswerClasses(
        shares, rng.choice([2, 4]), rng.choice([("",), ("a", "b")]), rng.choice([(), ("up", "down")])
    )
    looks = [
        Look(
            rng.choice(list(sizes)), rng.choice("012x"), 0.5, rng.random() < 0.3, rng.choice(labels.families)
        )
        for _ in range(rng.choice([0, 1, 20]))
    ]
    return looks, labels


WORLDS = [random_world(random.Random(seed)) for seed in range(60)]


def test_a_world_is_judged_the_same_among_others_as_alone():
    for world, together, lift in zip(WORLDS, judge_all(WORLDS), model_lifts(WORLDS), strict=True):
        alone = judge(*world)
        assert (together.status, together.fault) == (alone.status, alone.fault)
        assert together.class_doubts == pytest.approx(alone.class_doubts)
        assert lift == pytest.approx(model_lift(*world))


def test_the_priors_by_class_are_the_masses_of_answers_without_weight():
    weightless = [([look._replace(weight=0) for look in looks], labels) for looks, labels in WORLDS]
    for (_, labels), masses in zip(WORLDS, masses_if_wrong(weightless, {0.9: 1, 0.5: 1}), strict=True):
        assert priors_by_class(list(masses.by_class), labels) == pytest.approx(list(masses.by_class.values()))
