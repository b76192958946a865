"""A row's options, and which of them its answer names."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field

from pixelproof import answers
from pixelproof.errors import InputError
from pixelproof.formats.reading.lists import parse_list
from pixelproof.formats.reading.problems import quoted
from pixelproof.formats.tables import as_text, parse_json

_LETTER = re.compile(r"(?:(?:option|choice)_?)?\(?([a-z])\)?")
_OWN_LETTER = re.compile(r"\(?([A-Za-z])[.):] ")
_WHOLE = re.compile(r"(-?[0-9]{1,18})(?:\.0+)?")


@dataclass(frozen=True)
class Options:
    texts: tuple[str, ...] = ()
    by_letter: dict[str, str] = field(default_factory=dict)  # where the file itself gives them letters


def tidy(cell: object) -> str:
    """The text as typed, without what only its saving decides: padding, line ends, the form of accents."""
    if cell is None:
        return ""
    return unicodedata.normalize("NFC", as_text(cell)).replace("\r\n", "\n").replace("\r", "\n").strip()


def whole_number(cell: object) -> int | None:
    number = _WHOLE.fullmatch(tidy(cell))
    return int(number[1]) if number else None


def read_options(cell: object) -> Options:
    """From a list, from texts by letter, or from either of these written into one cell."""
    if isinstance(cell, str):
        cell = _unpack(tidy(cell))
    if cell is None:
        return Options()
    if not isinstance(cell, list | dict):
        raise InputError(f"the options {quoted(tidy(cell))} are not a list")
    if not {dict, bytes}.isdisjoint(map(type, cell.values() if isinstance(cell, dict) else cell)):
        raise InputError("an option is not text")
    if isinstance(cell, list):
        return Options(tuple(filter(None, map(tidy, cell))))
    texts = [(_LETTER.fullmatch(label.lower()), text) for label, each in cell.items() if (text := tidy(each))]
    return Options(tuple(text for _, text in texts), {letter[1]: text for letter, text in texts if letter})


def read_answer(cell: object, options: Options) -> str:
    """The answer as typed, or the text of the option that it names."""
    if isinstance(cell, dict) or (isinstance(cell, list) and any(isinstance(e, dict | list) for e in cell)):
        raise InputError("the answer is nested JSON; it must be text, a number or a flat list")
    answer = (", ".join(map(tidy, cell)) or answers.EMPTY) if isinstance(cell, list) else tidy(cell)
    if not answer:
        raise InputError("the answer is empty")
    if not options.texts:
        return answer
    letter = _LETTER.fullmatch(answer.lower()) if options.by_letter else None
    if letter and letter[1] in options.by_letter:
        return options.by_letter[letter[1]]
    if answer in options.texts:
        return answer
    number = whole_number(answer)
    if number is not None and str(number) in options.texts:  # pandas writes 4 as 4.0
        return str(number)
    # A letter whose column is empty must not slide on to the next option.
    if not letter and (option := _named(answer, options.texts)):
        return option
    raise InputError(
        f"the answer {quoted(answer)} is not among the options {quoted(' | '.join(options.texts))}"
        + ("" if number is None else "; if it is a position from 0, map its column to answer_index")
    )


def answer_at(cell: object, options: Options) -> str:
    position = whole_number(cell)
    if position is None or not 0 <= position < len(options.texts):
        raise InputError(
            f"the answer's index {quoted(tidy(cell))} names none of the {len(options.texts)} options, "
            "counting from 0"
        )
    return options.texts[position]


def _named(answer: str, options: tuple[str, ...]) -> str | None:
    for option in options:  # "B" for "(B) a square"
        if (own := _OWN_LETTER.match(option)) and own[1].lower() == answer.strip("().").lower():
            return option
    return answers.parse(answer, answers.Kind.CHOICE, options)


def _unpack(text: str) -> object:
    if not text:
        return None
    if (elements := parse_list(text)) is not None:
        return elements
    if text.startswith("{"):
        with suppress(ValueError):
            return parse_json(text)
    separator = next((each for each in "\n|;," if each in text), None)
    return text.split(separator) if separator and text[0] not in "[{" else text
