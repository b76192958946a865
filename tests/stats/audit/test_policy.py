import random
from dataclasses import replace

from benchmarks.simulated_audit import Scenario, simulate
from pixelproof.stats.audit.evidence import AnswerClasses, Look
from pixelproof.stats.audit.policy import MOST_PER_WORLD, Budget, Round, WorldInPlay, model_lift, plan_round
from pixelproof.stats.audit.rule import judge

FOUR = AnswerClasses(dict.fromkeys("abcd", 0.25), 4)
PLENTY = Budget(total=100, random_share=0.25, random_left=100)


def looks(pairs):
    return [Look(*pair) for pair in pairs.split()]


def target(people="", models=""):
    asked = {label: sum(look.recorded == label for look in looks(people)) for label in "abcd"}
    return WorldInPlay(
        judge(looks(people), FOUR), model_lift(looks(models), FOUR), dict.fromkeys("abcd", 9), asked
    )


def plan(targets, budget=PLENTY):
    return plan_round(targets, budget, random.Random(0))


def test_a_world_with_an_error_comes_first_in_the_classes_that_were_confused():
    planned = plan([*(target() for _ in range(9)), target("ab")])
    assert planned.targeted[0] == (9, "b")
    assert (len(planned.targeted), planned.at_random) == (6, 2)


def test_unseen_classes_come_before_those_that_matched():
    assert {label for _, label in plan([target("aa bb")]).targeted[:2]} == {"c", "d"}


def test_models_raise_a_priority_and_never_lower_one():
    assert min(model_lift(looks("aa bb cc dd " * 9), FOUR).values()) >= 1
    assert plan([target(models="aa bb cc dd"), target(models="ab ba cc dd"), target()]).targeted[0][0] == 1


def test_nothing_is_planned_for_settled_or_exhausted_worlds_or_past_the_budget():
    given_up = replace(target(), asked={"a": MOST_PER_WORLD})
    settled = [target("aa bb cc dd " * 2), target("ab ba " * 5), given_up, replace(target(), stock={})]
    assert plan(settled) == Round([], 0)
    assert plan([target()], replace(PLENTY, spent=100)) == Round([], 0)


def test_targeting_finds_the_wrong_worlds_sooner_than_random_sampling():
    small = Scenario(worlds=40, wrong=2)
    at_random, targeted, with_models = (
        simulate(scenario, seed=0)
        for scenario in (replace(small, targeted=False), small, replace(small, models=3))
    )
    assert with_models.reviews_to_find_all < targeted.reviews_to_find_all < at_random.reviews_to_find_all
    assert (targeted.found, targeted.false_suspects, targeted.still_open) == (2, 0, 0)
