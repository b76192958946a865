"""Numbers however they are written, with their units."""

import math
import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty"
)
SMALL_NUMBERS = {word: str(number) for number, word in enumerate(_SMALL.split())}
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_WORDS = {word: int(number) for word, number in SMALL_NUMBERS.items()}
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
# Symbols whose case tells them apart: mW is not MW, nor Mb MB.
_SYMBOLS = {
    "N": "newton",
    "J": "joule",
    "V": "volt",
    "W": "watt",
    "Pa": "Pa",
    "Ω": "Ω",
    "Mm": "Mm",
    "Mg": "Mg",
}
_PREFIXED = re.compile("[nμmkMGT](?:[NJVWAΩBb]|Pa|Hz|Wh|Ah|eV)|[nμ][mgsl]")
# Sizes in the first unit of each line, to tell an amount that is said twice from two guesses.
_SIZES = [
    {
        "m": 1,
        "mm": 0.001,
        "cm": 0.01,
        "dm": 0.1,
        "km": 1000,
        "in": 0.0254,
        "ft": 0.3048,
        "yd": 0.9144,
        "mi": 1609.3,
    },
    {"g": 1, "mg": 0.001, "kg": 1000, "lb": 453.59, "oz": 28.35},
    {"s": 1, "ms": 0.001, "min": 60, "h": 3600, "day": 86_400, "week": 604_800},
    {"l": 1, "ml": 0.001},
    {"": 1, "%": 0.01},
]
WORD = rf"(?:(?:{'|'.join(_TENS)})[- ](?:{'|'.join(list(_WORDS)[1:10])})|{'|'.join(_WORDS)})\b"
DIGITS = r"(?:[1-9]\d{0,2}(?:[,\u2009\u202f]\d{3}){1,9}(?!\d)|\d{1,40})(?:\.\d{1,40})?|\.\d{1,40}"
_QUANTITY = re.compile(
    rf"(?P<sign>[+\u2014-]|minus |negative )? ?(?P<money>[$€£¥])? ?(?P<late_sign>-)?"
    rf"(?:(?P<whole>\d{{1,20}}) (?=\d+/\d))?(?:(?P<digits>{DIGITS})|(?P<word>{WORD}))"
    rf"(?: ?/ ?(?P<below>{DIGITS}))?(?:(?:e| ?[*x\u00d7·] ?10\^)(?P<power>[+-]?\d{{1,2}})(?!\d))?"
    rf"(?: (?P<scale>{'|'.join(_SCALES)})\b)? ?(?P<rest>.*)",
    re.IGNORECASE | re.ASCII,
)


class Quantity(NamedTuple):
    value: Fraction
    written: str  # the number alone, tidied: "1200", "13.80", "1/3"
    unit: str  # a known unit's short name
    rest: str  # what follows the number, if that is no known unit


@lru_cache(maxsize=4096)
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
    if found["below"] and not found["whole"] and not (found["power"] or found["scale"]):
        written = f"{written}/{found['below']}"  # 120/80 may be a pair, so it is not reduced
    elif value.denominator == 1 or found["below"]:
        written = str(value)
    elif found["power"] or found["scale"]:
        written = decimal(value)
    if value and (found["late_sign"] or found["sign"] not in (None, "+")):
        value, written = -value, f"-{written}"
    unit = unit_named(found["rest"])
    if found["money"] and unit != found["money"]:
        return Quantity(value, written, found["money"], found["rest"])
    return Quantity(value, written, unit, "" if unit else found["rest"])


def is_pair(found: Quantity) -> bool:
    """Whether it is written like 120/80. Nobody leaves a fraction so unreduced."""
    pair = re.fullmatch(r"(\d+)/(\d+)", found.written)
    return bool(pair) and str(found.value) != found.written


def is_restated(first: Quantity, second: Quantity) -> bool:
    """Whether the second is the first again: in another unit, or rounded."""
    ratio = next(
        (of[first.unit] / of[second.unit] for of in _SIZES if first.unit in of and second.unit in of), None
    )
    if (
        first.rest
        or second.rest
        or (ratio is None and first.unit != second.unit and first.unit and second.unit)
    ):
        return False
    if ratio not in (None, 1):
        return math.isclose(first.value * Fraction(ratio or 1), second.value, rel_tol=0.005)
    decimals = len(second.written.partition(".")[2])
    return second.value == (
        rounded(first.value, decimals) if decimals and "/" in first.written else first.value
    )


@lru_cache(maxsize=4096)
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
    if text in _SYMBOLS or _PREFIXED.fullmatch(text):
        return _SYMBOLS.get(text, text)
    if len(text) == 1 and text in "GHMS":  # giga, henry, million: not grams, hours, metres
        return ""
    name = text.strip()
    if known := next((unit for unit, names in _NAMES.items() if names.fullmatch(name.lower())), ""):
        return known
    if len(parts := re.split(" ?/ ?| per ", name)) == 2:
        return "/".join(map(unit_named, parts)) if all(map(unit_named, parts)) else ""
    for power, form in (
        (2, r"(?:square|sq\.?) (.+)|(.+?) ?(?:\^?2|squared)"),
        (3, r"cubic (.+)|(.+?) ?\^?3"),
    ):
        if (found := re.fullmatch(form, name, re.IGNORECASE)) and (base := unit_named(found[1] or found[2])):
            return f"{base}^{power}"
    return ""
