"""A right reply is credited and a wrong one never is, in a model's score and in the training reward alike."""

import json
import random
import tomllib
from itertools import combinations, product
from pathlib import Path

import pytest

from benchmarks import keys
from pixelproof import sdk
from pixelproof.answers import AnswerForm, Target, committed_span, read_reply

CASES = [
    json.loads(line) for line in (Path(__file__).parents[1] / "cases/replies.jsonl").read_bytes().splitlines()
]
ASKED = tomllib.loads(Path(__file__).with_name("replies.toml").read_text(encoding="utf-8"))["asked"]
KITES = "How many kites are there?"


def target_of(row):
    return keys.target_of(row["question"], row["answer"], row.get("options", ()))


def earns(reply, answer, **columns):
    return sdk.reward(
        completions=[reply], answer=[answer], **{name: [cell] for name, cell in columns.items()}
    )[0]


@pytest.mark.parametrize("row", CASES, ids=lambda row: f"{row['id']}-{row['kind']}")
def test_each_kind_of_reply_is_scored_and_rewarded_rightly(row):
    target = target_of(row)
    for form in {
        target.form,
        AnswerForm("text", question=row["question"]) if "options" not in row else target.form,
    }:
        assert Target(form, target.accepted).accepts(read_reply(row["reply"], form)) is row["right"]
    assert (
        earns(row["reply"], row["answer"], question=row["question"], options=row.get("options"))
        == row["right"]
    )


@pytest.mark.parametrize("asked", ASKED, ids=lambda asked: asked["key"])
def test_awkward_replies(asked):
    options, unit, question = tuple(asked.get("options", ())), asked.get("unit", ""), asked["question"]
    target = Target(AnswerForm(asked["kind"], options, unit, question=question), (asked["key"],))
    columns = {"question": question, "answer_kind": asked["kind"], "options": list(options), "unit": unit}
    assert [reply for reply in asked["right"] if not target.accepts(read_reply(reply, target.form))] == []
    assert [reply for reply in asked["wrong"] if target.accepts(read_reply(reply, target.form))] == []
    assert [reply for reply in asked["wrong"] if earns(reply, asked["key"], **columns)] == []


@pytest.fixture(scope="module", params=["worlds", "generated"])
def own_failures(request):
    return [
        keys.failures(each)
        for each in (keys.of_worlds(1) if request.param == "worlds" else keys.generated(1))
    ]


def test_any_key_in_any_usual_wrapping_is_credited(own_failures):
    assert [reply for missed, _ in own_failures for reply in missed] == []


def test_no_key_that_is_changed_in_meaning_is_credited(own_failures):
    assert [reply for _, credited in own_failures for reply in credited] == []


def test_both_hold_for_the_keys_of_public_benchmarks(shared):
    for target in random.Random(0).sample(list(keys.of_benchmarks(shared / "benchmarks")), 150):
        assert keys.failures(target) == ([], [])


FRAMES = [
    "@",
    "Answer: @",
    "<answer>@</answer>",
    "\\boxed{@}",
    "There are @ kites.",
    '{"answer": "@"}',
    "(@)",
    "**@**",
]
JOINS = [" ", "\n", ", ", ". ", " or ", "/", "-", " = ", " ≈ ", "; ", " and ", "\nActually, ", "</think>"]


@pytest.mark.parametrize(
    ("answers", "columns"),
    [
        (("4", "7", "yes", "red"), {}),
        (("4", "7.5", "2x", "4 cm"), {"answer_kind": "text"}),
        (("red", "blue"), {"options": ["red", "blue", "green"]}),
    ],
)
def test_no_reply_earns_the_reward_on_two_keys(answers, columns):
    """A learner that does not look at the image would find such a reply."""
    guesses = [
        *(
            a.replace("@", one) + join + b.replace("@", other)
            for one, other in combinations(answers, 2)
            for a, b, join in product(FRAMES, FRAMES, JOINS)
        ),
    ]
    inside = [
        frame.replace("@", join.join(pair))
        for pair in combinations(answers, 2)
        for frame in FRAMES
        for join in JOINS
    ]
    for reply in random.Random(0).sample(guesses, 200) + inside:
        earned = {key.removesuffix(" cm") for key in answers if earns(reply, key, question=KITES, **columns)}
        assert len(earned) < 2, reply


@pytest.mark.parametrize(
    ("kind", "reply", "span"),
    [
        ("integer", " 1,000\n", "1,000"),
        ("number", "The answer is 57%.", "57%"),
        ("number", "<answer>n/a</answer>", "n/a"),
        ("integer", "There are 12 of them.", "12"),
        ("text", "Acme Ltd.", "Acme Ltd."),
        ("text", "<think>Hmm.</think><answer>Acme Ltd.</answer>", "Acme Ltd."),
        ("text", "<think>It is Acme", None),
        ("number", "\\boxed{1,000}", "1,000"),
        ("number", "**41.5**", "41.5"),
        ("number", "It is about 0.57.", "0.57"),
        ("text", "\\boxed{\\text{Acme}}", "Acme"),
    ],
)
def test_the_span_is_given_as_it_was_written(kind, reply, span):
    assert committed_span(reply, AnswerForm(kind)) == span


@pytest.mark.parametrize(
    ("reply", "earned"),
    [
        ("rows={3} columns={4}", 1),
        ("Columns={4}\nRows={3}", 1),
        ("I count them. **rows={3}, columns={4}**", 1),
        ("rows={4} columns={3}", 0),
        ("rows={3} or {2} columns={4}", 0),
        ("columns={4}", 0),
    ],
)
def test_a_list_may_name_its_parts_as_the_questions_example_does(reply, earned):
    question = "Count the rows and columns, in curly brackets. For example, rows={5} columns={6}"
    target = Target(AnswerForm("sequence", question=question), ("3,4",))
    assert target.accepts(read_reply(reply, target.form)) == earned
