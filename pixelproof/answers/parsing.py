"""The kinds of answer and their strict reading, on which worlds and `--scoring strict` rely.

The whole text must be an answer, and prose is never searched. `AnswerForm` and `read_reply` read more.
"""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from enum import StrEnum


class Kind(StrEnum):
    CHOICE = "choice"
    MULTIPLE = "multiple"  # one or more of the options
    INTEGER = "integer"
    NUMBER = "number"
    SEQUENCE = "sequence"
    SET = "set"
    TEXT = "text"


EMPTY = "none"  # a list with nothing in it
MAX_LENGTH = 2000

_NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty"
)
_NUMBERS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS.split())}
_PROSE = frozenset({"or", "maybe", "either", "perhaps", "probably", "not", "cannot", "the", "is", "are"})
_INTEGER = re.compile(r"([+-]?[0-9]{1,18})(?:\.0+)?")
_LETTERED = re.compile(r"(?:option )?\(?([a-z])(?:[.):]+ ?(.*))?", re.IGNORECASE | re.ASCII)
_SEPARATOR = re.compile(r"->| [-\u2013] |[,;>\u2192\s]|(?<=\w)[-\u2013](?=\w)")
_ELEMENT = re.compile(r"-?\w+(?:\.[0-9]+)?")
_WRAPPED = re.compile(r"(\*{1,3}|_{1,3}|`{1,3}|\"|')(.+?)\1")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_TAG = re.compile(r"<answer>((?:(?!<answer>).)*?)</answer>", re.IGNORECASE | re.DOTALL)
_MAX_BROKEN_OBJECTS = 50  # each costs a pass over the reply
_LEAD = re.compile(
    r"[*_]*(?:the )?(?:final |correct )?answer(?: is\b:?|[*_]*:)(?:[*_]+ )?(.+)", re.IGNORECASE
)


def parse(text: str, kind: str, options: Sequence[str] = ()) -> str | None:
    """A bare answer in its tidy form, or None if the text is no possible answer of this kind."""
    if text in options:
        return joined([text], options) if kind == Kind.MULTIPLE else text
    text = text.strip()
    if not text or len(text) > MAX_LENGTH or _UNSTORABLE.search(text):
        return None
    if kind == Kind.CHOICE:
        return _choice(text, options)
    if kind == Kind.MULTIPLE:
        return _several(text, options)
    bare = _bare(text)
    if kind == Kind.INTEGER:
        number = _INTEGER.fullmatch(bare)
        return str(int(number[1])) if number else _NUMBERS.get(bare.casefold())
    if kind in (Kind.SEQUENCE, Kind.SET):
        return _listed(bare, ordered=kind == Kind.SEQUENCE)
    return bare or None


def parse_reply(reply: str, kind: str, options: Sequence[str] = ()) -> str | None:
    """The answer in a model's reply: its last <answer> tag, JSON, a closing "Answer: ...", or all of it."""
    if reply in options:
        return reply
    reply = reply.rpartition("</think>")[2].partition("<think>")[0].strip()  # a thought is not an answer
    stated = _json_answer(reply)
    if stated is not None and reply.startswith(("{", "```")) and reply.endswith(("}", "```")):
        reply = stated  # a tag that the rationale only mentions must not outrank it
    if tags := _TAG.findall(reply):
        return parse(tags[-1], kind, options)
    if stated is not None:
        return parse(stated, kind, options)
    for ending in (reply.rpartition("\n")[2], reply):
        if len(ending) <= MAX_LENGTH and (lead := _LEAD.fullmatch(_bare(ending))):
            return parse(lead[1], kind, options)
    return parse(reply, kind, options)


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


def infer_kind(answers: Iterable[str]) -> Kind:
    """The kind of a task without options, from all its answers: a list of one looks like an integer."""
    distinct = set(answers)
    if distinct and all(parse(answer, Kind.INTEGER) == answer for answer in distinct):
        return Kind.INTEGER
    lists = [answer for answer in distinct if answer.casefold() != EMPTY]
    element = r"(?:[A-Za-z]|0|-?[1-9][0-9]{0,2})"
    if lists and all(re.fullmatch(rf"{element}(?:, ?{element})*|[A-Z]-[A-Z]", answer) for answer in lists):
        if all(re.fullmatch(r"[A-Z]-[A-Z]", answer) for answer in lists):
            return Kind.SET
        # Only an empty answer tells a set from a sequence that happens to be in order.
        if len(lists) < len(distinct):
            in_order = all(parse(a, Kind.SET) == parse(a, Kind.SEQUENCE) for a in lists)
            return Kind.SET if in_order else Kind.SEQUENCE
        if any("," in answer for answer in lists):
            return Kind.SEQUENCE
    return Kind.TEXT


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\u2212", "-").split())


def _bare(text: str) -> str:
    """Without Markdown emphasis, quotes or a final full stop."""
    text = _plain(text)
    while True:
        shorter = text if text.endswith("..") else text.removesuffix(".").rstrip()
        if (wrapped := _WRAPPED.fullmatch(shorter)) and wrapped[1] not in wrapped[2]:
            shorter = wrapped[2].strip()
        if shorter == text:
            return text
        text = shorter


def _by_text(text: str, options: Sequence[str]) -> str | None:
    # From strict to lenient, so that options which differ only in case or punctuation stay apart.
    for form in (_plain, _bare, lambda each: _bare(each).casefold()):
        wanted = form(text)
        if len(found := {option for option in options if form(option) == wanted}) == 1:
            return found.pop()
    return None


def _choice(text: str, options: Sequence[str]) -> str | None:
    bare = _bare(text)
    if option := _by_text(text, options) or _by_text(_NUMBERS.get(bare.casefold(), bare), options):
        return option
    if not (lettered := _LETTERED.fullmatch(bare.replace("**", ""))):
        return None
    letter, rest = lettered.groups()
    if any(len(option) == 1 and option.isalpha() for option in options) and not rest:
        return _by_text(letter, options)  # where options are letters, a letter is never a position
    position = ord(letter.lower()) - ord("a")
    if position < len(options) and (not rest or _by_text(rest, options) == options[position]):
        return options[position]
    return None


def _several(text: str, options: Sequence[str]) -> str | None:
    try:
        parts = json.loads(text)
    except (ValueError, RecursionError):
        parts = None
    if not (isinstance(parts, list) and all(isinstance(part, str) for part in parts)):
        parts = [text] if _choice(text, options) else text.split(",")
    chosen = [_choice(part.strip(), options) for part in parts]
    return joined(filter(None, chosen), options) if chosen and all(chosen) else None


def _listed(bare: str, *, ordered: bool) -> str | None:
    if bare.casefold() in (EMPTY, "[]", "{}"):
        return EMPTY
    if bare[:1] + bare[-1:] in ("[]", "()", "{}"):
        bare = bare[1:-1]
    elements = [_bare(part) for part in _SEPARATOR.split(bare) if part and part.casefold() != "and"]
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


def _json_answer(reply: str) -> str | None:
    """The `answer` of the last JSON object that has one; an empty text where that is no plain value."""
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)  # 1.10 stays 1.10
    found, end, broken = None, 0, 0
    for opening in re.finditer(r'\{\s*"', reply):
        if opening.start() < end:
            continue
        try:
            value, end = decoder.raw_decode(reply, opening.start())
        except ValueError:
            if (broken := broken + 1) > _MAX_BROKEN_OBJECTS:
                return ""
            continue
        except RecursionError:
            return ""
        for name, answer in value.items():
            if name.casefold() == "answer":
                found = _json_text(answer)
    return found


def _json_text(value: object) -> str:
    if isinstance(value, list) and all(isinstance(element, str) for element in value):
        return ", ".join(value) or EMPTY
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else ""
