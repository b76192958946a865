"""A right reply is credited and a wrong one never is, in a model's score and in the training reward alike."""

import json
import random
from itertools import combinations, product
from pathlib import Path

import pytest

from benchmarks import keys
from pixelproof import sdk
from pixelproof.answers import AnswerForm, Target, committed_span, read_reply

CASES = [
    json.loads(line) for line in (Path(__file__).parents[1] / "cases/replies.jsonl").read_bytes().splitlines()
]
KITES, CURLY = "How many kites are there?", "How many legs has it? Answer in curly brackets, e.g., {9}."
# A question, its key and its options; the replies that are right; those that are not.
AWKWARD = [
    (
        (KITES, "4"),
        [
            *(
                "Four.",
                "I count four kites in the sky.",
                "There are **4** kites: 3 red and 1 blue.",
                "{4}",
                "4 kites",
            ),
            *(
                "Answer: 4 (3 red and 1 blue)",
                "Answer: 4 (four)",
                "The answer is 4, i.e. two pairs.",
                "4 is the answer.",
            ),
            *(
                "Answer: 5\n\nActually, one is a bird, so there are 4 kites.",
                "Number of kites: 4",
                "Total = 3 + 1 = 4",
            ),
            *(
                "\\boxed{4}\n\nLet me verify: 4 * 2 = 8 strings.",
                "<seed:think>5</seed:think>4",
                "**Answer:** **4**",
            ),
            *(
                "Answer: 4. Wait, let me check. Yes, that is right.",
                "Sorry for the wait! There are 4 kites.",
                "图中有4个风筝。",
            ),
            *(
                "Image 1 shows 4 kites.",
                "There are 4 kites, not 5.",
                "4\n\nOne of them is partly hidden.",
                "## Answer\n4",
            ),
            *(
                "The picture has 2 people and 4 kites.",
                "<answer>There are 4 kites.</answer>",
                "```\n4\n```",
                "Answer - 4",
            ),
        ],
        [
            *(
                "There are more than 4 kites.",
                "There are 4 birds.",
                "Answer: 4\nEdit: 5",
                "So 2x = 4.",
                "There are 4 or more kites.",
                "There are 4-6 kites.",
                "4+",
                "4 dozen",
            ),
            *(
                "There are 4 hundred kites.",
                "There are twenty-four kites.",
                "There are forty four kites.",
                "4k",
                "4万",
            ),
            *(
                "There aren't 4 kites.",
                "There are fewer than four kites.",
                "Answer: 4 (or 5)",
                "Answer: 4 (5)",
                "4?",
            ),
            *(
                "There are 4 kites. Actually, there are 5.",
                "4\n\nCorrection: 5",
                "\\boxed{4}\nThat is wrong.",
                "4, no, 5",
            ),
            *(
                "\\boxed{4} Hmm, I miscounted. It should be 5.",
                "Answer: 4 red and 2 blue",
                "2 + \\boxed{4}",
                "\\boxed{2x = 4}",
            ),
            *(
                "One might think there are 4 kites, but there are 5.",
                "There are 4 and a half kites.",
                "4 squared",
                "\\boxed{4}^2",
            ),
            *(
                "The 4th kite is red.",
                "It is not \\boxed{4}.",
                "\\boxed{\\pm 4}",
                "\\boxed{4_{5} + 1}",
                "\\boxed{0.\\overline{4}}",
            ),
            *(
                "There are one hundred and four kites.",
                "Answer: 4\nNo, there are 5.",
                "There are 4 kites on the left and 3 on the right.",
            ),
            *(
                "The answer is 4. However, counting the hidden one, the total is 5.",
                "I do not think there are 4 kites.",
                "4 < x",
            ),
        ],
    ),
    (
        (CURLY, "7"),
        [
            "{7}",
            "It has {7} legs, though most have 6.",
            "Answer: 6 is usual. Here: **{7}**",
            "\\{7\\}",
            "{{7}}",
            "7",
        ],
        ["{6}, not 7", "7 shows at first, but {8}", "{7} or {8}", "{7-8}", "{<7}"],
    ),
    (
        ("What colour is the door?", "green"),
        [
            "Green.",
            "It's green.",
            "The door is **green**.",
            "The colour of the door is green.",
            "The door appears to be green.",
        ],
        [
            "The door is not green.",
            "The door is blue-green.",
            "The door is green and white.",
            "The wall is green.",
            "Green or blue",
        ],
    ),
    (
        ("What is the man holding?", "bat"),
        ["The man is holding a bat.", "He is holding a bat in the picture.", "A bat"],
        ["The man is holding a bat cave poster.", "The man is not holding a bat."],
    ),
    (
        ("Which method has the lowest error?", "Ridge"),
        [
            "Ridge has the lowest error.",
            "The method with the lowest error is Ridge.",
            "Answer: Ridge, because its bar is shortest.",
        ],
        [
            "Ridge has the highest error.",
            "Answer: Ridge + PCA",
            "Answer: Ridge - tuned",
            "Answer: Ridge, Lasso",
            "Answer: **Ridge** (tuned)",
        ],
    ),
    (
        ("Is there a dog in the image?", "yes"),
        ["Yes, there is a dog on the sofa.", "There is a dog in the image.", "True", "**Yes**"],
        [
            "There is no dog in the image.",
            "Yes. Actually, no, it is a cat.",
            "Yes, or maybe not.",
            "Is there a dog in the image?",
        ],
    ),
    (
        ("What is the weight?", "32,500 kg"),
        ["32500 KG", "The weight is 32,500 kg (71,650 lb).", "32,500 kilograms or 71,650 pounds", "32500"],
        ["32,500 lb", "32,500 kg or 40,000 kg", "32,500 kg or 32,500 lb", "under 32,500 kg", "32,500 kg/m"],
    ),
    (
        ("Find the area.", "4\\sqrt{3}cm^2"),
        ["\\boxed{4\\sqrt3}", "So the area is 4√3 cm².", "\\boxed{\\sqrt{48}}", "Answer: S = 4√3 ≈ 6.93"],
        ["\\boxed{4\\sqrt{3} m^2}", "\\boxed{4\\sqrt{3} + 1}", "4", "\\boxed{\\sqrt{3}}"],
    ),
    (
        ("How long is the fence?", "20 m", ("10 m", "15 m", "20 m")),
        [
            "C",
            "(C) 20 m",
            "The fence is 20 metres long.",
            "Answer: C (20 m)",
            "**C. 20 m**",
            "\\boxed{\\text{C: } 20}",
            "Answer: c",
        ],
        [
            "The fence is 20√2 m long.",
            "The fence is 10 + 20 m long.",
            "Answer: (C) 25 m",
            "\\boxed{20 km}",
            "The fence is over 20 m.",
        ],
    ),
    (
        ("What power is stated?", "5 mW", ("5 mW", "9 mW")),
        ["5 mW", "It is 5mW."],
        ["5 MW", "It is 5 MW.", "A. 5 MW"],
    ),
    (
        ("Which colour is the ring?", "blue", ("red", "blue", "green")),
        [
            "The ring looks blue.",
            "Answer: B - blue",
            "I first thought A. Actually, the answer is B.",
            "B) The ring is blue.",
            "Answer: Option B",
        ],
        [
            "Answer: light blue",
            "Unlike blue, it is warm.",
            "The ring is blue-green.",
            "Answer: B\nWait, it is green.",
            "Answer: B or C",
            "Answer: B. Or C.",
            "Answer: anything but B",
        ],
    ),
]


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


@pytest.mark.parametrize(("asked", "right", "wrong"), AWKWARD, ids=[each[0][1] for each in AWKWARD])
def test_awkward_replies(asked, right, wrong):
    target = keys.target_of(*asked)
    credited = {reply for reply in (*right, *wrong) if target.accepts(read_reply(reply, target.form))}
    assert (set(right) - credited, credited - set(right)) == (set(), set())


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
