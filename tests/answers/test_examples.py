import pytest

from pixelproof.answers import AnswerForm, Kind, infer_kind, parse
from pixelproof.answers.replies import strict

SIZES = ["small", "large", "medium"]


@pytest.mark.parametrize(
    ("typed", "kind", "options", "tidy"),
    [
        (" 007 ", "integer", [], "7"),
        ("\u22123", "integer", [], "-3"),
        ("**Three.**", "integer", [], "3"),
        ("3.0", "integer", [], "3"),
        ("LARGE.", "choice", SIZES, "large"),
        ("(b)", "choice", SIZES, "large"),
        ("**B.** large", "choice", SIZES, "large"),
        ("Option C", "choice", SIZES, "medium"),
        ("a", "choice", ["C", "A", "B"], "A"),
        ("2", "choice", ["2", "1"], "2"),
        ("b", "choice", ["B", "b"], "b"),
        ("**", "choice", ["*", "**"], "**"),
        ("c -> a -> b", "sequence", [], "C, A, B"),
        ("[1, -2]", "sequence", [], "1, -2"),
        ("10, 9 and 2", "set", [], "2, 9, 10"),
        ("F - E", "set", [], "E, F"),
        ("[None]", "set", [], "none"),
        ("1.10", "text", [], "1.10"),
    ],
)
def test_a_bare_answer_is_tidied(typed, kind, options, tidy):
    assert parse(typed, kind, options) == tidy


@pytest.mark.parametrize(
    ("typed", "kind", "options"),
    [
        *((typed, "integer", []) for typed in ("", "1, 2", "1 2", "3 or 4", "3-4", "3.5", "about 3", "3?")),
        *(
            (typed, "choice", SIZES)
            for typed in ("not large", "large or small", "larger", "D", "A. large", "A, B", "\u0130")
        ),
        ("A", "choice", ["X", "Y"]),
        (" ", "choice", [".", "x y"]),
        ("A or B", "set", []),
        ("a\0b", "text", []),
        ("\ud800", "text", []),
        ("x" * 2001, "text", []),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_what_is_no_possible_answer_is_refused(typed, kind, options):
    assert parse(typed, kind, options) is None


@pytest.mark.parametrize(
    "reply",
    [
        '{"answer": 3, "confidence": 0.9, "rationale": "Not 4."}',
        'Sure:\n```json\n{"Answer": "3"}\n```\nHope that helps.',
        '{"answer": "3", "rationale": "You asked for <answer>N</answer>."}',
        '{"answer": "<answer>3</answer>"}',
        '{"answer": "4"} No, wait. {"answer": "3"}',
        "<answer>4</answer> On reflection: <ANSWER>\n**3**\n</ANSWER>",
        "<think>Perhaps <answer>4</answer>.</think>3.",
        "I count 4 lines.\n**Final answer:** 3",
        "The answer is 3.",
        "Answer:\n3",
        "```\n3\n```",
        " " * 5000 + "3",
    ],
    ids=lambda reply: reply[:30],
)
def test_the_answer_is_found_in_each_form_of_reply(reply):
    assert strict.read(reply, "integer") == "3"


@pytest.mark.parametrize(
    "reply",
    [
        "There are 3 of them, or maybe 4.",
        "The answer is 3 or 4",
        '{"answer": [3, 4]}',
        '{"answer": null, "rationale": "3"}',
        '{"rationale": "3"}',
        '{"answer": "3", "rationale": "cut o',
        "<answer>3</answer><answer>unsure</answer>",
        "<think>It may be <answer>3</answer>, but",
        "Answer: 3" + " " * 3000 + "or 4",
    ],
    ids=lambda reply: reply[:30],
)
def test_a_hedge_or_an_unfinished_reply_has_no_answer(reply):
    assert strict.read(reply, "integer") is None


@pytest.mark.parametrize(
    ("first", "second", "kind", "expected"),
    [
        ("12", "1", "integer", False),
        ("-3", "3", "integer", False),
        ("1, 2", "12", "sequence", False),
        ("1, 2", "12", "set", False),
        ("A, B", "B, A", "sequence", False),
        ("007", "7", "text", False),
        ("E-F", "f, e", "set", True),
        ("acb", "A, C, B", "sequence", True),
        ("Caf\u00e9", "cafe\u0301.", "text", True),
    ],
)
def test_answers_are_the_same_only_when_they_mean_the_same(first, second, kind, expected):
    assert (AnswerForm(kind).key(first) == AnswerForm(kind).key(second)) is expected


@pytest.mark.parametrize(
    ("answers", "kind"),
    [
        (["3", "-1", "12"], Kind.INTEGER),
        (["3", "4, 1"], Kind.SEQUENCE),
        (["3", "1, 4", "none"], Kind.SET),
        (["4, 1", "none"], Kind.SEQUENCE),
        (["E-F", "A-C"], Kind.SET),
        (["007", "12"], Kind.TEXT),
        ([], Kind.TEXT),
    ],
)
def test_the_kind_is_inferred_from_all_of_a_tasks_answers(answers, kind):
    assert infer_kind(answers) == kind
