"""Numbers however they are written, with their units, and what a question implies about them."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from pixelproof.answers.parsing import _NUMBERS

_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_WORDS = {word: int(number) for word, number in _NUMBERS.items()}
_WORDS |= {word: 10 * tens for tens, word in enumerate(_TENS, 2)}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SPELLINGS = {
    "%": "percent|per cent|percentage points?|percentage",
    "°": "degrees?|deg",
    "°c": "° c|(?:degrees? )?celsius|degrees? c",
    "°f": "° f|(?:degrees? )?fahrenheit|degrees? f",
    "$": "dollars?|usd",
    "€": "euros?",
    "£": "gbp",
    "¥": "yen|yuan|元",
    "¢": "cents?",
    "mm": "millimet(?:er|re)s?",
    "cm": "centimet(?:er|re)s?|厘米",
    "dm": "decimet(?:er|re)s?",
    "m": "met(?:er|re)s?|米",
    "km": "kilomet(?:er|re)s?",
    "in": "inch(?:es)?",
    "ft": "feet|foot",
    "yd": "yards?",
    "mi": "miles?",
    "mg": "milligrams?",
    "g": "grams?",
    "kg": "kilograms?|kilos?",
    "lb": "lbs|pounds?",
    "oz": "ounces?",
    "ml": "millilit(?:er|re)s?",
    "l": "lit(?:er|re)s?",
    "ms": "milliseconds?",
    "s": "seconds?|secs?",
    "min": "minutes?|mins",
    "h": "hours?|hrs?",
    "day": "days",
    "week": "weeks",
    "month": "months",
    "year": "years?(?: old)?",
    "rad": "radians?",
    "unit": "units",
    "hz": "hertz",
    "mph": "miles per hour",
    "newton": "newtons",
    "joule": "joules",
    "volt": "volts",
    "watt": "watts",
}
_NAMES = {unit: re.compile(f"{re.escape(unit)}|{names}") for unit, names in _SPELLINGS.items()}
_CAPITALS = {"N": "newton", "J": "joule", "V": "volt", "W": "watt"}
_IMPLIED_BY = {
    "%": r"%|per ?cent|\b(?:rate|share|accuracy)\b|百分",
    "°": r"°|\\circ|∠|angle|degree|rotat|bearing|temperature|\barc\b|角|度",
    "$": r"\$\d|dollar|cost|price|pay|paid|spen[dt]|money",
}
WORD = rf"(?:(?:{'|'.join(_TENS)})[- ](?:{'|'.join(list(_WORDS)[1:10])})|{'|'.join(_WORDS)})\b"
DIGITS = r"(?:[1-9]\d{0,2}(?:[,\u2009\u202f]\d{3}){1,9}(?!\d)|\d{1,40})(?:\.\d{1,40})?|\.\d{1,40}"
_QUANTITY = re.compile(
    rf"(?P<sign>[+-]|minus |negative )? ?(?P<money>[$€£¥])? ?(?P<late_sign>-)?"
    rf"(?:(?P<whole>\d{{1,20}}) (?=\d+/\d))?(?:(?P<digits>{DIGITS})|(?P<word>{WORD}))"
    rf"(?: ?/ ?(?P<below>{DIGITS}))?(?:(?:e| ?[*x\u00d7·] ?10\^)(?P<power>[+-]?\d{{1,2}})(?!\d))?"
    rf"(?: (?P<scale>{'|'.join(_SCALES)})\b)? ?(?P<rest>.*)",
    re.IGNORECASE | re.ASCII,
)
_ASKS_YEAR = re.compile(
    r"\b(?:wh(?:at|ich)(?:'s| is| was)?(?: the)?(?: \w+)? year|date)\b"
    r"|(?<!in the )\byear (?:in which|when|of|with|that)\b|\byear:? ?_"
    r"|(?:^|[.?,] )when (?:did|was|were|is|does|do|will)\b|哪一?年",
    re.IGNORECASE,
)
_ASKS_AMOUNT = re.compile(
    r"\b(?:how (?:many|much|\w+ (?:is|was|are|were))|number of|total|sum|average|mean|difference|amount"
    r"|price|cost|revenue|sales|population|count|value|area|length|height|weight|distance|volume)\b",
    re.IGNORECASE,
)


class Quantity(NamedTuple):
    value: Fraction
    written: str  # the number alone, tidied: "1200", "13.80", "1/3"
    unit: str  # a known unit's short name
    rest: str  # what follows the number, if that is no known unit


def quantity(text: str) -> Quantity | None:
    """The number with which a plain text starts."""
    if not (found := _QUANTITY.fullmatch(text)):
        return None
    written = re.sub(r"[^\d.]", "", found["digits"] or "")
    written = written or str(sum(_WORDS[word] for word in re.split("[- ]", found["word"].lower())))
    value = Fraction(written)
    if found["below"]:
        if not (below := Fraction(re.sub(r"[^\d.]", "", found["below"]))):
            return None
        value = value / below + int(found["whole"] or 0)
    value *= Fraction(10) ** int(found["power"] or 0) * _SCALES.get((found["scale"] or "").lower(), 1)
    if value.denominator == 1 or found["below"]:
        written = str(value)
    elif found["power"] or found["scale"]:
        written = decimal(value)
    if value and (found["late_sign"] or found["sign"] not in (None, "+")):
        value, written = -value, f"-{written}"
    unit = unit_named(found["rest"])
    return Quantity(value, written, unit or found["money"] or "", "" if unit else found["rest"])


def decimal(value: Fraction) -> str:
    """The shortest exact text: "0.5" for a half, "1/3" for a third."""
    short = repr(float(value))
    return short if value.denominator > 1 and "e" not in short and Fraction(short) == value else str(value)


def rounded(value: Fraction, decimals: int) -> Fraction:
    """Halves go away from zero, as at school."""
    scale = Fraction(10) ** min(decimals, 40)
    return int(abs(value) * scale + Fraction(1, 2)) / scale * (-1 if value < 0 else 1)


@lru_cache(maxsize=1024)
def unit_named(text: str) -> str:
    """A unit's short name, such as "cm^2" for "square centimetres". Empty if the text is no known unit."""
    if not text or len(text) > 40:
        return ""
    if text in _CAPITALS:
        return _CAPITALS[text]
    if len(text) == 1 and text in "GHMS":  # giga, henry, million: not grams, hours, metres
        return ""
    name = text.lower().strip()
    if known := next((unit for unit, names in _NAMES.items() if names.fullmatch(name)), ""):
        return known
    if len(parts := re.split(" ?/ ?| per ", name)) == 2:
        return "/".join(map(unit_named, parts)) if all(map(unit_named, parts)) else ""
    for power, form in (
        (2, r"(?:square|sq\.?) (.+)|(.+?) ?(?:\^?2|squared)"),
        (3, r"cubic (.+)|(.+?) ?\^?3"),
    ):
        if (found := re.fullmatch(form, name)) and (base := unit_named(found[1] or found[2])):
            return f"{base}^{power}"
    return ""


def implies(question: str, unit: str) -> bool:
    """Whether a bare number, as the answer to this question, would be understood in this unit."""
    if unit[0] in _IMPLIED_BY:
        return bool(re.search(_IMPLIED_BY[unit[0]], question, re.IGNORECASE))
    if asked := asked_unit(question):
        return asked == unit
    base = unit.partition("^")[0]
    names = _SPELLINGS.get(base, re.escape(base)) + ("" if base in ("in", "s") else f"|{re.escape(base)}")
    return bool(re.search(rf"(?<![A-Za-z'])(?:{names})(?![A-Za-z])", question, re.IGNORECASE))


def asked_unit(question: str) -> str:
    """The unit in "how many minutes" or "in square metres"."""
    for words in re.findall(
        r"(?i)(?:how many|\bin|unit:) ((?:square |cubic )?[^\s,.?)]{2,})(?! per)\b", question
    ):
        if unit := unit_named(words):
            return unit
    return ""


def is_year(answer: str, question: str) -> bool:
    if not re.fullmatch(r"\d{3,4}(?:\.0+)?", answer):
        return False
    if _ASKS_YEAR.search(question):
        return True
    return 1500 <= float(answer) <= 2100 and not _ASKS_AMOUNT.search(question)
