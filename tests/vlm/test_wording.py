import pytest

from pixelproof.vlm.prompts import json_prompt, short_answer, short_prompt
from pixelproof.vlm.replies import REFUSAL, read_reply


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
    assert read_reply(text, finish_reason, kind) == expected
