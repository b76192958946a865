"""Finds the answer that a model's reply commits to. It never sees the recorded answer."""

from string import ascii_uppercase

from pixelproof.answers.parsing import parse_reply
from pixelproof.answers.target import AnswerForm


def read_reply(
    reply: str, form: AnswerForm, *, scoring: str = "read", letters_are_positions: bool = False
) -> str | None:
    """The reply's answer in its tidy form, or None if it commits to none."""
    if letters_are_positions:
        letters = list(ascii_uppercase[: len(form.options)])
        if letter := parse_reply(reply, "choice", letters):
            return form.options[letters.index(letter)]
    return parse_reply(reply, form.kind, form.options)
