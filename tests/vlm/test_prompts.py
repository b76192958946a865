import pytest

from pixelproof.answers import AnswerForm, joined
from pixelproof.vlm.prompts import (
    interleave,
    json_prompt,
    prompt_for,
    short_answer,
    short_prompt,
    with_thought_closed,
)
from pixelproof.vlm.replies import REFUSAL, status_and_answer


def test_the_published_prompt_asks_for_three_keys():
    prompt = json_prompt("Is it round?", "choice", ["yes", "no"])
    assert prompt.startswith("Is it round?\nOptions:\nA. yes\nB. no\n")
    assert all(f'"{key}"' in prompt for key in ("answer", "confidence", "rationale"))


def test_the_short_prompt_asks_for_a_letter():
    assert "the option's letter" in short_prompt("Is it round?", "choice", ["yes", "no"])
    assert short_answer("no", ["yes", "no"]) == "B"


def test_options_that_are_letters_get_no_letters():
    assert "Options:\n- C\n- A\nAnswer with one of the options" in short_prompt(
        "Which?", "choice", ["C", "A"]
    )
    assert short_answer("C", ["C", "A"]) == "C"


@pytest.mark.parametrize(
    ("text", "finish_reason", "kind", "expected"),
    [
        ("3", "stop", "integer", ("scored", "3")),
        ("3", "length", "integer", ("incomplete", "")),
        ("I can't tell.", "stop", "integer", ("unparseable", "")),
        ("3", REFUSAL, "integer", ("refused", "")),
        ("I'm sorry, but I can't help with that.", "stop", "integer", ("refused", "")),
        ("I cannot assist with this.", "stop", "text", ("refused", "")),
        ("I can't provide proof. <answer>cat</answer>", "stop", "text", ("scored", "cat")),
    ],
)
def test_each_reply_gets_a_status(text, finish_reason, kind, expected):
    assert status_and_answer(text, finish_reason, AnswerForm(kind), scoring="strict") == expected


def test_a_plain_prompt_never_changes_since_stored_replies_are_found_by_it():
    assert prompt_for(AnswerForm("integer", question="How many?")) == (
        "How many?\nAnswer with a whole number, and nothing else."
    )
    assert prompt_for(AnswerForm("choice", ("yes", "no"), question="Round?"), short=False) == (
        "Round?\nOptions:\nA. yes\nB. no\n\nReply with one JSON object and nothing else. Its keys are "
        '"answer" (one of the options, exactly as written), "confidence" (a number from 0 to 1) and '
        '"rationale" (one or two sentences).'
    )


@pytest.mark.parametrize("short", [True, False])
def test_a_model_is_told_the_unit_the_decimals_and_the_tolerance(short):
    form = AnswerForm("number", unit="cm", precision=1, tolerance=0.05)
    assert "a number, in cm, to 1 decimal, within 5%" in prompt_for(form, short=short)


def test_several_right_options_are_asked_for_and_taught_as_letters():
    form = AnswerForm("multiple", ("red, dark", "green", "blue"))
    assert "the letters of all the right options" in prompt_for(form)
    answer = joined(["blue", "red, dark"], form.options)
    assert short_answer(answer, form.options, form.kind) == "A, C"
    assert form.parse("A, C") == answer


def test_a_blank_option_keeps_its_letter():
    assert "A. red\nB. (blank)\nC. blue" in short_prompt("Which?", "choice", ["red", "", "blue"])


@pytest.mark.parametrize(
    ("prompt", "images", "parts"),
    [
        ("Why?", 0, ["Why?"]),
        ("<image1> or <image2>?", 1, [0, "<image1> or <image2>?"]),
        ("<image 1> or <image 2>, as <image 1>?", 2, ["<image 1>", 0, " or <image 2>", 1, ", as <image 1>?"]),
        ("<image 2> or <image 1>?", 2, ["<image 1>", 0, "<image 2>", 1, "<image 2> or <image 1>?"]),
        ("Which?", 2, ["<image 1>", 0, "<image 2>", 1, "Which?"]),
    ],
)
def test_images_follow_their_mentions_and_keep_their_order(prompt, images, parts):
    assert interleave(prompt, images) == parts


def test_a_thought_that_the_template_opens_is_closed():
    assert with_thought_closed("assistant\n<think>\n") == "assistant\n<think>\n\n</think>\n\n"
    for rendered in ("assistant\n", "assistant\n<think>\n\n</think>\n\n"):
        assert with_thought_closed(rendered) == rendered
