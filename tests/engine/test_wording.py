import json
from dataclasses import replace
from textwrap import dedent

import pytest

from pixelproof.engine.fingerprint import take_fingerprint
from pixelproof.engine.generate import generate
from pixelproof.engine.pattern import measure_image
from pixelproof.engine.replay import replay
from pixelproof.engine.rerender import StoredScene, rerender
from pixelproof.engine.results import WorldError
from pixelproof.engine.wording import Wording, stray_placeholders
from tests.support import tiny


def asking(**changes):
    return {name: text + dedent(changes.get(name, "")) for name, text in tiny.ASKING.items()}


def test_fields_fill_the_question_and_a_list_spreads_over_the_options():
    template = Wording("Is {a} in {all}, {{a}} or {A, B}?", ("{all}", "not {a}"))
    assert template.filled({"a": "{all}", "all": ("x", "y")}) == Wording(
        "Is {all} in x, y, {a} or {A, B}?", ("x", "y", "not {all}")
    )


def test_a_filled_question_holds_through_every_way_to_run_a_world(checks):
    world = tiny.world(**tiny.ASKING)
    found = checks(**tiny.ASKING)
    assert found["needs_image"].status == "pass"
    assert not [check for check in found.values() if check.status == "fail"]
    assert replay(world, scenes=8, trust=True).agreed == 8

    scenes = list(generate(world, first_seed=0, count=8, trust=True))
    for scene in scenes:
        drawn, (asked,) = json.loads(scene.scene_json), scene.questions
        assert asked.text == f"On which side is the {drawn['asked']} square?"
        assert list(asked.options) == drawn["sides"]

    stored = StoredScene(
        "same", scene.scene_json, "side", asked.answer, scene.png, Wording(asked.text, asked.options)
    )
    other = replace(stored, key="other", wording=Wording(asked.text, asked.options[::-1]))
    assert [change.key for change in rerender(world, [stored, other], total=2, trust=True).changes] == [
        "other"
    ]
    mask = measure_image(world, png=scene.png, seed=0, scene_json=scene.scene_json, trust=True)
    assert (mask.decision, bool(mask.footprint)) == (scene.decision, True)


def test_renaming_a_placeholder_makes_no_new_question():
    renamed = {
        name: text.replace('"colour":', '"hue":').replace("{colour}", "{hue}")
        for name, text in asking().items()
    }
    first, second = (take_fingerprint(tiny.world(**each), trust=True) for each in (tiny.ASKING, renamed))
    assert first.overlap(second) == "question"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"prompts": "PROMPT_FAMILIES['side'] += ' {name}'"}, "placeholder {name} of the family 'side'"),
        ({"prompts": "PROMPT_FAMILIES['side'] += ' {colour:>4}'"}, "placeholder {colour:>4}"),
        ({"prompts": "PROMPT_FAMILIES['bare'] = 'Which side?'"}, "'bare' does not use {colour}"),
        ({"prompts": "def candidates_for(f): return '{sides}', 'left'"}, "none empty or repeated"),
        (
            {"prompts": "candidates_for, correct_answer = lambda f: (), lambda f, d: '{colour}'"},
            "never filled in",
        ),
        ({"renderer": "def question_fields(s): return {'colour': 1.5}"}, "a whole number or a list"),
        ({"renderer": "def question_fields(s): return {'colour': 'red\\u200b'}"}, "unseen characters"),
        (
            {
                "renderer": "def question_fields(s): return {'colour': ['x' * 1000] * 500}",
                "prompts": "PROMPT_FAMILIES['side'] += ' {colour}' * 2000",
            },
            "would add over 20,000 characters",
        ),
    ],
)
def test_a_fault_in_the_fields_is_named(changes, message):
    world = tiny.world(**asking(oracle="def decision_from_image(image): return 'left'", **changes))
    with pytest.raises(WorldError) as error:
        for outcome in generate(world, first_seed=0, count=1, trust=True):
            if outcome.check == "contract":
                raise WorldError(outcome)
    assert message in str(error.value)


def test_a_placeholder_that_nothing_fills_fails_verification(checks):
    contract = checks(prompts="PROMPT_FAMILIES['side'] = 'Is bar {name} left or right?'")["contract"]
    assert (contract.status, "{name}" in contract.detail) == ("fail", True)


@pytest.mark.parametrize(
    ("question", "strays"),
    [
        ("Which of {A, B} or {1} or {} or {x: x > 0}?", {}),
        (r"Is it \frac{ab}{cd} of x_{max}? Use \boxed{answer}.", {}),
        ('Reply as {"side": "left"} or {left}.', {}),
        ("Is {x} empty? Answer in braces, e.g. {red}.", {"x": False, "red": False}),
        ("Is {first_bar} over {limit:.1f}? Answer yes or no.", {"first_bar": True, "limit:.1f": True}),
    ],
)
def test_honest_braces_are_no_placeholders(question, strays):
    assert stray_placeholders(Wording(question, ("left", "right")), []) == strays


def test_the_braces_of_a_world_without_fields_are_shipped_as_written():
    world = tiny.world(prompts="PROMPT_FAMILIES['side'] = 'Which of {left} and {{right}}?'")
    (scene,) = generate(world, first_seed=0, count=1, trust=True)
    assert scene.questions[0].text == "Which of {left} and {{right}}?"
