"""Whether two formulas are equal: both are worked out, to 50 digits, at several points."""

import random
import re
from fractions import Fraction
from functools import lru_cache
from typing import Any

from pixelproof.answers.notation import FUNCTIONS, has_words

MAX_LENGTH = 200
_POINTS = (1, -1, 1, -1, 40, -40, 10**5, -(10**5))  # so that `abs(x+500)` is not `x+500`
_VARIABLE = r"[A-Za-z\u0391-\u03c9](?:_(?:\w+|\(\w+\)))?"
_TOKEN = re.compile(rf"{FUNCTIONS}|[0-9]*\.?[0-9]+|{_VARIABLE}|\S")
_FORMULA = re.compile(rf"[-+*/^√π!|(]|{FUNCTIONS}|\d[^\W\d]")
# A range, a score, a size, a date or a route only looks like arithmetic.
_NOTATION = re.compile(r"[\d.]+(?:[-+*x/:][\d.]+)+|\w+(?:-\w+){2,}")
_PLAIN = re.compile(r"(-?[0-9]{0,40}\.?[0-9]{1,40})(?:/([1-9][0-9]{0,40}))?")


def is_formula(text: str) -> bool:
    """For a `text_key`. It needs no library, so it is cheap."""
    is_notation = _NOTATION.fullmatch(text) and not re.fullmatch(r"[\d.]+/[\d.]+|.*\d[a-z]-.*", text)
    return len(text) <= MAX_LENGTH and bool(_FORMULA.search(text)) and not is_notation and not has_words(text)


def equal(first: str, second: str) -> bool:
    """For two `text_key`s. Tuples and equations are compared part by part."""
    if max(len(first), len(second)) > MAX_LENGTH:
        return first == second
    (frame, ours), (other_frame, theirs) = _parts(first), _parts(second)
    return frame == other_frame and all(a == b or _agree(a, b) for a, b in zip(ours, theirs, strict=True))


def value_of(text: str) -> Fraction | None:
    """The value of a formula without variables."""
    value = _values(text)[0] if is_formula(text) and not _variables(text) else None
    return None if value is None or value.imag or abs(value) >= 1e300 else Fraction(float(value.real))


def _parts(text: str) -> tuple[str, list[str]]:
    brackets = ""
    if "," in text and text[0] in "([{" and text[-1] in ")]}":
        text, brackets = text[1:-1], text[0] + text[-1]
    pieces = re.split("([,=<>≤≥:])", text, maxsplit=8)
    return brackets + "".join(pieces[1::2]), pieces[::2]


def _agree(first: str, second: str) -> bool:
    if _variables(first) != _variables(second):
        return False
    if (ours := _PLAIN.fullmatch(first)) and (theirs := _PLAIN.fullmatch(second)):
        return Fraction(ours[1]) * int(theirs[2] or 1) == Fraction(theirs[1]) * int(ours[2] or 1)
    if not all(is_formula(text) or _PLAIN.fullmatch(text) or len(text) == 1 for text in (first, second)):
        return False
    values = zip(_values(first), _values(second), strict=True)
    pairs = [(a, b) for a, b in values if a is not None and b is not None]
    return len(pairs) > 3 and all(
        abs(a - b) <= 1e-30 * (max(abs(a), abs(b)) if a and b else 1e-15) for a, b in pairs
    )


def _variables(text: str) -> set[str]:
    return set(re.findall(_VARIABLE, re.sub(f"{FUNCTIONS}|π|e", " ", text)))


@lru_cache(maxsize=4096)
def _values(text: str) -> tuple[Any, ...]:
    """The formula's value at each point, or None where it has none."""
    from pixelproof.answers.arithmetic import calculate  # noqa: PLC0415 - mpmath is slow to import

    tokens = _TOKEN.findall(_bracketed(text))
    names = {each for each in tokens if re.fullmatch(_VARIABLE, each)} - {"π", "e"}
    if not names:
        return (calculate(tokens, {}),) * len(_POINTS)
    return tuple(
        calculate(tokens, {name: _chosen(name, point) for name in names}) for point in range(len(_POINTS))
    )


def _bracketed(text: str) -> str:
    """With round brackets for square ones and bars, and around what a root or a negative power applies to."""
    text = re.sub(r"(?<=\^)(-(?:[\d.]+|\w)|\d*\.\d+)|(?<=√)([\d.]+|\w)", r"(\1\2)", text)
    return re.sub(r"\|([^|]+)\|", r"abs(\1)", text.replace("[", "(").replace("]", ")"))


@lru_cache(maxsize=1024)
def _chosen(name: str, point: int) -> float:
    """A variable's values are uneven, and the same in every formula. At two points their signs differ too."""
    chance = random.Random(f"v{name.encode().hex()} {point}")
    return chance.uniform(0.3, 3) * _POINTS[point] * (chance.choice((1, -1)) if point in (2, 3) else 1)
