"""The tidy form in which an answer of each kind is stored.

`parse` is strict: worlds' answers and `--scoring strict` rely on it. What people type and models reply builds on it.
"""

import json
import re
from collections.abc import Iterable, Sequence

from pixelproof.answers.asked import Kind
from pixelproof.answers.notation import bare, one_line
from pixelproof.answers.quantities import SMALL_NUMBERS

EMPTY = "none"  # a list with nothing in it
MAX_LENGTH = 2000

_PROSE = frozenset({"or", "maybe", "either", "perhaps", "probably", "not", "cannot", "the", "is", "are"})
_INTEGER = re.compile(r"([+-]?[0-9]{1,18})(?:\.0+)?")
_LETTERED = re.compile(r"(?:option )?\(?([a-z])(?:[.):]+ ?(.*))?", re.IGNORECASE | re.ASCII)
SEPARATOR = re.compile(r"->| [-\u2013] |[,;>\u2192\s]|(?<=\w)[-\u2013](?=\w)")
_ELEMENT = re.compile(r"-?\w+(?:\.[0-9]+)?")
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def parse(text: str, kind: str, options: Sequence[str] = ()) -> str | None:
    """A bare answer in its tidy form, or None if the text is no possible answer of this kind."""
    if text in options:
        return joined([text], options) if kind == Kind.MULTIPLE else text
    text = text.strip()
    if not text or len(text) > MAX_LENGTH or UNSTORABLE.search(text):
        return None
    if kind == Kind.CHOICE:
        return _choice(text, options)
    if kind == Kind.MULTIPLE:
        return _several(text, options)
    said = bare(text)
    if kind == Kind.INTEGER:
        number = _INTEGER.fullmatch(said)
        return str(int(number[1])) if number else SMALL_NUMBERS.get(said.casefold())
    if kind in (Kind.SEQUENCE, Kind.SET):
        return _listed(said, ordered=kind == Kind.SEQUENCE)
    return said or None


def key(answer: str, kind: str, options: Sequence[str] = ()) -> str:
    """Equal for two answers exactly when they mean the same."""
    tidy = parse(answer, kind, options) or answer
    if kind in (Kind.CHOICE, Kind.MULTIPLE):
        return tidy
    tidy = tidy.casefold()
    if kind in (Kind.SEQUENCE, Kind.SET) and tidy.isalpha() and tidy != EMPTY:  # "acb" is "a, c, b"
        return ", ".join(sorted(tidy) if kind == Kind.SET else tidy)
    return tidy


def joined(chosen: Iterable[str], options: Sequence[str]) -> str:
    """Several options as one answer: in the options' order, and as a JSON list if an option holds a comma."""
    wanted = set(chosen)
    listed = [option for option in dict.fromkeys(options) if option in wanted]
    return (
        json.dumps(listed, ensure_ascii=False) if any("," in each for each in options) else ", ".join(listed)
    )


def chosen_options(answer: str, options: Sequence[str]) -> list[str]:
    """The options in an answer that `joined` made."""
    if answer in options:
        return [answer]
    return list(json.loads(answer)) if any("," in each for each in options) else answer.split(", ")


def _by_text(text: str, options: Sequence[str]) -> str | None:
    # From strict to lenient, so that options which differ only in case or punctuation stay apart.
    for form in (one_line, bare, lambda each: bare(each).casefold()):
        wanted = form(text)
        if len(found := {option for option in options if form(option) == wanted}) == 1:
            return found.pop()
    return None


def _choice(text: str, options: Sequence[str]) -> str | None:
    said = bare(text)
    if option := _by_text(text, options) or _by_text(SMALL_NUMBERS.get(said.casefold(), said), options):
        return option
    if not (lettered := _LETTERED.fullmatch(said.replace("**", ""))):
        return None
    letter, rest = lettered.groups()
    if any(len(option) == 1 and option.isalpha() for option in options) and not rest:
        return _by_text(letter, options)  # where options are letters, a letter is never a position
    position = ord(letter.lower()) - ord("a")
    if position < len(options) and (not rest or _by_text(rest, options) == options[position]):
        return options[position]
    return None


def json_list(text: str) -> list[str] | None:
    try:
        parts = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return parts if isinstance(parts, list) and all(isinstance(part, str) for part in parts) else None


def _several(text: str, options: Sequence[str]) -> str | None:
    if (parts := json_list(text)) is None:
        parts = [text] if _choice(text, options) else text.split(",")
    chosen = [_choice(part.strip(), options) for part in parts]
    return joined(filter(None, chosen), options) if chosen and all(chosen) else None


def _listed(said: str, *, ordered: bool) -> str | None:
    if said.casefold() in (EMPTY, "[]", "{}"):
        return EMPTY
    if said[:1] + said[-1:] in ("[]", "()", "{}"):
        said = said[1:-1]
    elements = [bare(part) for part in SEPARATOR.split(said) if part and part.casefold() != "and"]
    if not elements or any(not _ELEMENT.fullmatch(e) or e.casefold() in _PROSE for e in elements):
        return None
    elements = [
        element.upper() if len(element) == 1 and element.isascii() else element for element in elements
    ]
    if not ordered:
        unique = {element.casefold(): element for element in elements}
        elements = [unique[name] for name in sorted(unique, key=lambda name: (len(name), name))]
    listed = ", ".join(elements)
    return EMPTY if listed.casefold() == EMPTY else listed
