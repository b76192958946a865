"""Reads a text that is an answer and nothing else, as a person types it. What is unclear is refused."""

import re
from string import ascii_lowercase

from pixelproof.answers import equality, stored
from pixelproof.answers.asked import Asked, Kind
from pixelproof.answers.notation import narrow, plain
from pixelproof.answers.options import options_of
from pixelproof.answers.quantities import quantity
from pixelproof.answers.stored import EMPTY, MAX_LENGTH

_CANNOT_TELL = re.compile(
    r"(?:sorry )?(?:i ?)?(?:really )?"
    r"(?:(?:can ?(?:no)?t|could ?no?t|unable to|impossible to|hard to) ?(?:tell|say|see|decide|determine)(?: it)?"
    r"|do ?no?t ?know|(?:a?m )?(?:not |un)sure|(?:have )?no (?:idea|clue))(?: sorry)?|idk|dunno"
)
_HEDGE = re.compile(r"(?i)\b(?:or|maybe|either|perhaps|probably|about|around|roughly)\b|[?~]")
_NOTHING = re.compile(
    r"(?i)none(?: of them)?|nothing|empty|no (?:differences?|cells?|letters?)|∅|\[ ?\]|\{ ?\}"
)
_PROSE = re.compile(
    r"(?:no|not|yes|to|of|in|is|it|are|the|all|only|both|just|but|think|guess|same|sure|cant|dont|tell|know"
    r"|skip|unclear|unknown|answer|letters?|cells?|except|through|with|from|they|there|too|many|hard|see)"
)
_CELL = r"[A-Za-z]\d{1,3}"
_RANGE = re.compile(r"(?i)[a-z]\d{0,3} (?:to|through) [a-z]\d{0,3}")  # its ends, or all between them?
_ABOUT_CELLS = re.compile(r"\b[A-Z]\d{1,2}\b")
_ABOUT_DIGITS = re.compile(
    r"(?i)\b(?:the|which|what) digits\b|\b(?:numbered|labell?ed)(?: from)? [01](?: to |-)[2-9]\b"
)
_ABOUT_LETTERS = re.compile(r"(?i)\bletter")
_ABOUT_GROUPS = re.compile(r"(?i)\b(?:words?|pairs|edges|names)\b")


def means_cannot_tell(text: str) -> bool:
    """Whether the text is "I can't tell" in some spelling, or only question marks."""
    text = narrow(text[:100]).casefold()
    words = " ".join(re.sub(r"['`\u00b4.,!?]", "", text).split())
    return bool(_CANNOT_TELL.fullmatch(words)) or set(text.strip()) == {"?"}


def parse(text: str, form: Asked) -> str | None:
    if text and text in form.options:  # a blank option only keeps a place
        return stored.parse(text, form.kind, form.options)
    if form.kind == Kind.INTEGER and text.isascii() and text.isdigit():
        return stored.parse(text, form.kind)
    text = text.strip()
    if not text or len(text) > MAX_LENGTH or stored.UNSTORABLE.search(text):
        return None
    if form.kind == Kind.CHOICE:
        if option := stored.parse(narrow(text), form.kind, form.options):
            return option
        return options_of(tuple(form.options)).by_text(plain(text)) or None
    if form.kind == Kind.MULTIPLE:
        return options_of(tuple(form.options)).several(text)
    if form.kind in (Kind.INTEGER, Kind.NUMBER):
        return _number(plain(text), form)
    if form.kind in (Kind.SEQUENCE, Kind.SET):
        text = plain(text)
        return None if means_cannot_tell(text) or _unclear_run(text, form) else listed(text, form)
    return stored.parse(text, form.kind)


def problem(text: str, form: Asked, wanted: str) -> str:
    if parse(text, form) is not None:
        return ""
    if len(text) > MAX_LENGTH:
        return f"That is too long: an answer has at most {MAX_LENGTH:,} characters."
    text = plain(text)
    if form.kind in (Kind.SEQUENCE, Kind.SET) and (run := _unclear_run(text, form)):
        return (
            f"“{text}” can be read in two ways. Put a comma between all the items, as in {', '.join(run)}, "
            f"or write [{text}] if it has no more items than it shows."
        )
    if means_cannot_tell(text):
        return f"{wanted} If you can't tell, choose “I can't tell”."
    if _HEDGE.search(text):
        return "Give one answer, your best, or choose “I can't tell”."
    if form.kind in (Kind.INTEGER, Kind.NUMBER) and (found := quantity(text)):
        if form.kind == Kind.NUMBER and re.fullmatch(r"-?\d+,\d+", text):
            return f"Write decimals with a point, as in {text.replace(',', '.')}."
        if re.search(r"\d", found.rest):
            return f"That reads as more than one number. {wanted}"
        if found.rest or found.unit:
            return f"Give the number alone{f', in {form.unit}' if form.unit else ''}."
    return wanted


def _number(text: str, form: Asked) -> str | None:
    found = equality.amount(text, form)
    if not found or found.unit:
        return None
    if form.kind == Kind.INTEGER and (found.value.denominator != 1 or "/" in text):  # "8/4" may be a hedge
        return None
    if form.kind == Kind.INTEGER and re.fullmatch(
        r"-?[1-9]\d{0,2}\.000", text
    ):  # thousands, in much of Europe
        return None
    return found.written


def _unclear_run(text: str, form: Asked) -> str:
    """The characters of "312" or "dac-hef", where each might be an item and the question does not say."""
    run = re.sub("[ -]", "", text)
    if re.fullmatch(r"[1-9]\d+", text):
        return "" if _are_digits(form.question) else run
    is_unclear = re.fullmatch(r"[a-l]{2,}(?:[ -][a-l]{2,})*", text) and len(set(run)) == len(run)
    return run.upper() if is_unclear and not _are_letters(re.split("[ -]", text), text, form.question) else ""


def _are_digits(question: str) -> bool:
    """Whether the question says that every item is one digit."""
    return bool(_ABOUT_DIGITS.search(question)) and not re.search(r"\d\d|-digit", question)


def listed(text: str, form: Asked) -> str | None:
    """The items of a plain text. A run that may be one item or several counts as one."""
    if text.isdecimal() and _are_digits(form.question):
        text = ",".join(text)
    if _NOTHING.fullmatch(text):
        return EMPTY
    text = re.sub(r"""["']""", "", text)
    if text[:1] + text[-1:] in ("[]", "()", "{}"):
        text = text[1:-1]
    text = re.sub(r"(?i)(?<=[ ,])(?:and|then)(?= )|[&+]|=>|-->|(?<=[a-z])\.|(?<=\d)\.(?=[ a-z])", ",", text)
    if _HEDGE.search(text) or _RANGE.fullmatch(text):
        return None
    about_cells = bool(_ABOUT_CELLS.search(form.question))
    if about_cells:
        text = re.sub(r"\b(\d{1,3})([A-Za-z])\b", r"\2\1", text)
    gap = "[ ,-]*" if about_cells else "[ -]?"
    if re.fullmatch(rf"(?:[A-Za-z]{gap}\d{{1,3}}[ ,;>→-]*)+", text):
        if not about_cells and form.kind == Kind.SEQUENCE and re.fullmatch(r"\w( \w+){3,}", text):
            return None  # "A 1 B 2" may be two items or four
        text = ",".join(letter + row for letter, row in re.findall(r"([A-Za-z])\W*(\d+)", text))
    words = [word for word in stored.SEPARATOR.split(text) if word]
    if len(words) > 1 and EMPTY in map(str.casefold, words):
        return None
    words = [word.upper() if re.fullmatch(_CELL, word) else word for word in words]
    if not about_cells and _are_letters(words, text, form.question):
        if any(_PROSE.fullmatch(word.lower()) and not word.isupper() for word in words):
            return None
        words = list("".join(words))
        if form.kind == Kind.SET and len({letter.upper() for letter in words}) < len(words):
            return None if len(words) > len(re.findall(r"\w+", text)) else _joined(words, form)
    elif len({(word.isalpha(), word.isdigit()) for word in words}) > 1 and (
        (" " in text and "," not in text) or (about_cells and any(re.fullmatch(_CELL, w) for w in words))
    ):
        return None  # "C6 D" is unfinished, and "A 1 2" could be grouped in several ways
    return _joined(words, form)


def _joined(words: list[str], form: Asked) -> str | None:
    return stored.parse(", ".join(words), form.kind)


def _are_letters(words: list[str], text: str, question: str) -> bool:
    """Whether a run such as "BCD" is three items. Only the question and the spelling can tell."""
    runs = [word for word in words if len(word) > 1]
    if not runs or not all(word.isascii() and word.isalpha() for word in words):
        return False
    if _ABOUT_LETTERS.search(question) and not (_ABOUT_GROUPS.search(question) and "," in text):
        return True
    if "," in text or any(re.search(rf"(?i)\b{run}\b", question) for run in runs[:20]):
        return False
    letters = "".join(sorted("".join(words).lower()))
    if len(letters) > 2 and ascii_lowercase.startswith(letters):  # "dac-bef" has each of A to F once
        return True
    return text.isupper() or any(not re.search("(?i)[aeiouy]", run) for run in runs)
