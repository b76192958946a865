"""A row's options, and which of them an answer names. A recipe says how a whole column is read."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from string import ascii_letters, ascii_uppercase

from pixelproof import answers
from pixelproof.errors import InputError
from pixelproof.formats.reading.lists import parse_list, split_outside_brackets
from pixelproof.formats.reading.problems import quoted
from pixelproof.formats.tables import as_text, parse_json

_LETTER = re.compile(r"(?:(?:option|choice)[_ ]?)?\(?([a-z])[.):]?")
_NUMBERED = re.compile(r"(?:(?:option|choice)_?)?([0-9]+)")
_OWN_LETTER = re.compile(r"\(?([A-Za-z])[.):] ")
_WHOLE = re.compile(r"(-?[0-9]{1,18}|-?[1-9][0-9]{0,2}(?:,[0-9]{3}){1,5})(?:\.0+)?")
_DECIMAL = re.compile(r"-?[0-9]{0,15}\.[0-9]{1,15}")
_FIRST_LABEL = re.compile(r"(\(?)([Aa])([.):])\s*(?=\S)")
# In a question, options follow a heading, or start on a line of their own.
_INLINE = re.compile(
    r"\s*\b(?i:options?|choices|answer choices)\s*:\s*(?=\(?[Aa][.):])|\n\s*(?=\(?[Aa][.):] )"
)


@dataclass(frozen=True)
class Options:
    texts: tuple[str, ...] = ()  # without the blank ones
    by_letter: dict[str, str] = field(default_factory=dict)  # where the file itself gives them letters
    places: tuple[str, ...] = ()  # with the blank ones, which a position counts
    numbered_from_1: bool = False  # as the columns option_1, option_2 are
    by_place: bool = False  # a letter is a position, even where the texts start with letters

    @property
    def own_letters(self) -> dict[str, str]:
        """The options by the letters that they all start with, as "(B) a square" does. Else empty."""
        if not (self.texts and _OWN_LETTER.match(self.texts[0])):
            return {}
        own = {label[1].lower(): text for text in self.texts if (label := _OWN_LETTER.match(text))}
        return own if len(own) == len(self.texts) and "a" in own else {}

    def at(self, position: int | None) -> str | None:
        """Counting from 0. None for a blank option."""
        places = self.places or self.texts
        return places[position] or None if position is not None and 0 <= position < len(places) else None

    def lettered(self, answer: str) -> str | None:
        if not (letter := letter_in(answer)):
            return None
        if self.by_letter:
            return self.by_letter.get(letter)
        if not self.by_place and (own := self.own_letters):
            return own.get(letter)
        return self.at(ord(letter) - ord("a"))

    def spelt(self, answer: str) -> str | None:
        """The option whose text this is, in whatever case, and however a number was saved."""
        if answer in self.texts:
            return answer
        if (number := whole_number(answer)) is not None:
            alike = {text for text in self.texts if whole_number(text) == number}
        elif _DECIMAL.fullmatch(answer):  # saved as a number, 2.50 becomes 2.5; but 1.1 never becomes 1.10
            alike = {text for text in self.texts if _DECIMAL.fullmatch(text) and repr(float(text)) == answer}
        else:
            alike = {text for text in self.texts if text.casefold() == answer.casefold()}
        return alike.pop() if len(alike) == 1 else None


def tidy(cell: object) -> str:
    """The text as typed, without what only its saving decides: padding, line ends, the form of accents."""
    if cell is None:
        return ""
    if isinstance(cell, str) and cell.isascii() and "\r" not in cell:  # most cells, so it is kept short
        return cell.strip()
    return unicodedata.normalize("NFC", as_text(cell)).replace("\r\n", "\n").replace("\r", "\n").strip()


def whole_number(cell: object) -> int | None:
    number = _WHOLE.fullmatch((cell if isinstance(cell, str) else as_text(cell)).strip())
    return int(number[1].replace(",", "")) if number else None


def letter_in(answer: str) -> str:
    """In lower case, from `B`, `(b)` or `Option B`. Empty if the answer is no letter."""
    if len(answer) == 1:  # most keys, so it is kept short
        return answer.lower() if answer in ascii_letters else ""
    letter = _LETTER.fullmatch(answer.lower())
    return letter[1] if letter else ""


def read_options(cell: object) -> Options:
    """From a list, from texts by letter, or from either of these written into one cell."""
    if isinstance(cell, list) and {str}.issuperset(map(type, cell)):
        return _plain_options(tuple(cell))
    return _plain_options(cell) if isinstance(cell, str) else _listed_options(cell)


@lru_cache(maxsize=64)  # many tables offer the same options in every row
def _plain_options(cell: str | tuple[str, ...]) -> Options:
    return _listed_options(_unpack(tidy(cell)) if isinstance(cell, str) else list(cell))


def _listed_options(cell: object) -> Options:
    if cell is None:
        return Options()
    if not isinstance(cell, list | dict):
        raise InputError(f"the options {quoted(tidy(cell))} are not a list")
    listed = list(cell.values()) if isinstance(cell, dict) else cell
    kinds = set(map(type, listed))
    if kinds & {dict, bytes} or (
        isinstance(cell, dict) and kinds == {list} and not all(map(letter_in, cell))
    ):
        raise InputError("an option is not text; name the part that is, as in --map options=choices.text")
    places = list(map(tidy, listed))
    while places and not places[-1]:
        places.pop()
    texts = tuple(filter(None, places))
    if isinstance(cell, list):
        return Options(texts, places=tuple(places))
    by_letter = {
        letter: text
        for label, text in zip(cell, places, strict=False)
        if text and (letter := letter_in(label))
    }
    first = _NUMBERED.fullmatch(next(iter(cell), "").lower())
    return Options(texts, by_letter, tuple(places), bool(first and first[1] == "1"))


def split_question(question: str) -> tuple[str, Options]:
    """Takes options such as "Options: A: a cart, B: a boat" out of a question that holds them."""
    for start in _INLINE.finditer(question):
        if labelled := _labelled(question[start.end() :]):
            last = max(labelled)
            instruction = ""
            if not any("\n" in text for letter, text in labelled.items() if letter != last):
                labelled[last], _, instruction = labelled[last].partition("\n")
            if f"{labelled['A']};" in question:  # then the last option may end in one too
                labelled[last] = labelled[last].removesuffix(";")
            labelled = {letter: "" if text == "nan" else text for letter, text in labelled.items()}
            return f"{question[: start.start()]}\n{instruction.strip()}".strip(), read_options(labelled)
    return question, Options()


def read_answer(cell: object, options: Options) -> str:
    """The answer as typed, or the text of the option that it names, judging by this cell alone."""
    if isinstance(cell, dict) or (isinstance(cell, list) and any(isinstance(e, dict | list) for e in cell)):
        raise InputError("the answer is nested JSON; it must be text, a number or a flat list")
    answer = (", ".join(map(tidy, cell)) or answers.EMPTY) if isinstance(cell, list) else tidy(cell)
    if not answer:
        raise InputError("the answer is empty")
    if not options.texts:
        return answer
    if option := (options.by_letter and options.lettered(answer)) or options.spelt(answer):
        return option
    if letter_in(answer):
        # Among options that are letters themselves, a stray letter is a fault and not a position.
        option = None if any(map(letter_in, options.texts)) else options.lettered(answer)
    elif not re.fullmatch(r"[-+0-9.,]+", answer):  # 1.10 is not the option 1.1
        option = answers.AnswerForm(answers.Kind.CHOICE, options.places or options.texts).parse(answer)
    if option:
        return option
    message = not_among(answer, options)
    if whole_number(answer) is not None:
        message += "; if it is a position, map its column to answer_index (from 0) or answer_number (from 1)"
    elif options.lettered(answer):
        message += "; if it is a position's letter, map its column to answer_letter"
    raise InputError(message)


def not_among(answer: str, options: Options) -> str:
    return f"the answer {quoted(answer)} is not among the options {quoted(' | '.join(options.texts))}"


def _unpack(text: str) -> object:
    if not text:
        return None
    if (elements := parse_list(text)) is not None:
        return elements
    if text.startswith("{"):
        with suppress(ValueError):
            return parse_json(text)
    if "\n" in text and text[0] not in "[{":
        return [line for line in text.split("\n") if line.strip()]
    if labelled := _labelled(text):
        return labelled
    for inner in (text, text[1:-1]) if text[0] + text[-1] in ("[]", "()") else (text,):
        for separator in "|;,":
            if len(parts := split_outside_brackets(inner, separator)) > 1:
                return parts
    return text


def _labelled(text: str) -> dict[str, str]:
    """The parts of "(a) Red (b) Green" or "A: red, B: green" by letter. Empty if it is not such a text."""
    if not (first := _FIRST_LABEL.match(text)):
        return {}
    opening, case, closing = first.groups()
    second = f"{opening}{chr(ord(case) + 1)}{closing}"
    # Where a line end or a comma parts the options, a label without one is part of an option.
    before = r"\n\s*" if f"\n{second}" in text else r"[,;|]?\s+|[,;|]"
    firm = r"[,;|]\s*" if re.search(rf"[,;|] ?{re.escape(second)}", text) and "\n" not in text else before
    found, letter, at = {}, "A", first.end()
    for following in ascii_uppercase[1:]:
        label = re.escape(f"{opening}{following if case == 'A' else following.lower()}{closing}")
        matches = (re.compile(rf"(?<!\s)\s*(?:{gap}){label}\s*").search(text, at) for gap in (firm, before))
        if not (match := next(filter(None, matches), None)):
            break
        found[letter], letter, at = text[at : match.start()], following, match.end()
    return found | {letter: text[at:]} if found else {}
