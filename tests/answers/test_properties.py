import json
import time
from string import ascii_uppercase

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pixelproof.answers import AnswerForm, Kind, parse
from pixelproof.answers.replies import strict
from pixelproof.vlm.prompts import short_answer

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)

PIECES = [
    *"abAB12-,.*_`\"'(){}[]: \n\u0130\u00df\u0301\u2212\0",
    "none",
    " or ",
    "Answer: ",
    "<answer>",
    "</answer>",
    '{"answer":',
]
odd_text = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
numbers = st.integers(-999, 999)
words = st.sampled_from(["red", "dark red", "reddish", "left", "not left", "12", "1", "-1", "top-left"])
options = st.lists(words, min_size=2, max_size=6, unique=True)


@st.composite
def dress(draw):
    """A function that writes an answer as some model might."""
    case = draw(st.sampled_from([str, str.upper, str.lower, str.title]))
    mark = draw(st.sampled_from(["{}", "{}.", "**{}**", "*{}*.", "__{}.__", "`{}`", " {}\n"]))
    frame = draw(
        st.sampled_from(
            [
                str,
                lambda text: json.dumps({"answer": text, "rationale": "It is not 5."}),
                lambda text: f"Here:\n```json\n{json.dumps({'answer': text})}\n```",
                "First <answer>5</answer>, then <answer>{}</answer>".format,
                "I see 5 things.\nAnswer: {}".format,
            ]
        )
    )
    return lambda answer: frame(mark.format(case(answer)))


@seeded
@given(numbers, dress())
def test_a_number_is_read_as_itself_in_any_dress(number, written):
    assert strict.read(written(str(number)), "integer") == str(number)


@seeded
@given(options, st.data(), dress())
def test_an_option_is_read_by_its_text_or_its_letter(options, data, written):
    position = data.draw(st.integers(0, len(options) - 1))
    for said in (options[position], ascii_uppercase[position]):
        assert strict.read(written(said), "choice", options) == options[position]


@seeded
@given(options, st.sampled_from(["{} or {}", "{}/{}", "either {} or {}", "{}, maybe {}"]), dress())
def test_a_hedge_between_two_answers_earns_neither(options, hedge, written):
    assert strict.read(written(hedge.format(*options[:2])), "choice", options) is None
    for kind in ("integer", "sequence", "set"):
        assert strict.read(written(hedge.format(1, 2)), kind) is None


@seeded
@given(*[st.lists(st.sampled_from([1, 2, 12, 21, -1]), min_size=1, max_size=3)] * 2, dress())
def test_lists_are_the_same_exactly_when_their_elements_are(said, right, written):
    for kind, equal in (("sequence", said == right), ("set", set(said) == set(right))):
        answer = strict.read(written(", ".join(map(str, said))), kind)
        assert (AnswerForm(kind).key(answer) == AnswerForm(kind).key(",".join(map(str, right)))) is equal


@seeded
@given(odd_text, st.sampled_from(Kind), st.lists(odd_text, max_size=3))
def test_any_text_gives_none_or_an_answer_that_parses_to_itself(text, kind, options):
    options = options if kind == Kind.CHOICE else []
    for read in (parse, strict.read):
        if (answer := read(text, kind, options)) is not None:
            assert parse(answer, kind, options) == answer
            assert kind != Kind.CHOICE or answer in options


@seeded
@given(st.lists(odd_text.filter(str.strip), min_size=1, max_size=5, unique=True))
def test_the_label_for_training_is_scored_as_right(options):
    for option in options:
        assert strict.read(short_answer(option, options), "choice", options) == option


@pytest.mark.parametrize(
    "piece", ['{"', '{"a":[', '{"a":"b"x', "{ ", "<answer>", "<think>", "*", "Answer: ", "1,"]
)
def test_a_long_odd_reply_is_not_read_over_and_over(piece):
    """A megabyte takes well under a second when read a bounded number of times, and minutes otherwise."""
    started = time.process_time()
    assert strict.read(piece * (1_000_000 // len(piece)), "integer") is None
    assert time.process_time() - started < 10
