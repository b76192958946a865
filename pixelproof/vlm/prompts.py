"""The words that a model gets beside the image. They are built without the answer, so they cannot leak it."""

from collections.abc import Sequence
from string import ascii_uppercase

from pixelproof.answers import Kind, parse

_FORMS: dict[str, str] = {
    Kind.INTEGER: "a whole number",
    Kind.SEQUENCE: "the items in order, separated by commas",
    Kind.SET: "the items, separated by commas",
    Kind.TEXT: "a word or a short phrase",
}


def json_prompt(question: str, kind: str, options: Sequence[str] = ()) -> str:
    """The published protocol: an answer, a confidence and a rationale, as JSON."""
    form = "one of the options, exactly as written" if options else _FORMS[kind]
    return (
        f"{_with_options(question, options)}\n\n"
        "Reply with one JSON object and nothing else. Its keys are "
        f'"answer" ({form}), "confidence" (a number from 0 to 1) and "rationale" (one or two sentences).'
    )


def short_prompt(question: str, kind: str, options: Sequence[str] = ()) -> str:
    """Asks for the answer alone: for fine-tuning, and for models too small to write JSON."""
    choice = "the option's letter" if _lettered(options) else "one of the options"
    form = choice if options else _FORMS[kind]
    return f"{_with_options(question, options)}\nAnswer with {form}, and nothing else."


def short_answer(answer: str, options: Sequence[str] = ()) -> str:
    """The right reply to `short_prompt`: the label to train on."""
    return ascii_uppercase[options.index(answer)] if _lettered(options) else answer


def _lettered(options: Sequence[str]) -> bool:
    """Options get letters unless a letter could be mistaken for an option's own text."""
    return (
        0 < len(options) <= len(ascii_uppercase)
        and not any(len(option) == 1 and option.isalpha() for option in options)
        and all(
            parse(letter, Kind.CHOICE, options) == option
            for letter, option in zip(ascii_uppercase, options, strict=False)
        )
    )


def _with_options(question: str, options: Sequence[str]) -> str:
    if not options:
        return question
    labels = [f"{letter}." for letter in ascii_uppercase] if _lettered(options) else ["-"] * len(options)
    lines = (f"{label} {option}" for label, option in zip(labels, options, strict=False))
    return "\n".join([question, "Options:", *lines])
