"""Whether two formulas are equal: both are worked out, to 50 digits, at several points.

latex2sympy2_extended parses them. It passes numbers through SymPy's `eval`, so it never gets the text: only whole
numbers, operators, coded variables and the commands named here. It loads with the first formula.
"""

import itertools
import random
import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from pixelproof.answers.notation import FUNCTIONS, has_words

SECONDS = 1.0  # of this thread's CPU time, so that a busy machine changes no score
MAX_LENGTH = 200
_MAX_DEPTH = 6  # of brackets, and of signs or functions in a row: the parser's time soars with either
_DIGITS = 50
_POINTS = (1, -1, 1, -1, 40, -40, 10**5, -(10**5))  # so that `abs(x+500)` is not `x+500`
_VARIABLE = r"[A-Za-z\u0391-\u03c9](?:_(?:\w+|\(\w+\)))?"
_TOKEN = re.compile(rf"{FUNCTIONS}|[0-9]*\.?[0-9]+|{_VARIABLE}|\S")
_FORMULA = re.compile(rf"[-+*/^√π!|(]|{FUNCTIONS}|\d[^\W\d]")
# A range, a score, a size, a date or a route only looks like arithmetic.
_NOTATION = re.compile(r"[\d.]+(?:[-+*x/:][\d.]+)+|\w+(?:-\w+){2,}")
_PLAIN = re.compile(r"(-?[0-9]{0,40}\.?[0-9]{1,40})(?:/([1-9][0-9]{0,40}))?")
# An argument without brackets ends at the next function, as the first x of `sin x cos x` does.
_BEFORE_A_FUNCTION = re.compile(
    rf"((?>(?:{FUNCTIONS})(?:[_^](?:\d+|\w))?)) ?((?:(?!{FUNCTIONS})[\w.^])+) ?(?=(?:[*/] ?)?(?:{FUNCTIONS}))"
)
_COMMANDS = {"√": r"\sqrt", "π": r"\pi", "*": r"\cdot", "abs": ""}
_PARSING = threading.Lock()  # the parser keeps tables that all threads share


class _OutOfTime(BaseException):
    """Not an `Exception`, since the library catches those and carries on."""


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
    value = next(iter(_values(text)), None) if is_formula(text) and not _variables(text) else None
    return Fraction(float(value)) if value is not None and value.is_real and abs(value) < 1e300 else None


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
    values = zip(_values(first), _values(second), strict=False)
    pairs = [(a, b) for a, b in values if a is not None and b is not None]
    return len(pairs) > 3 and all(
        abs(a - b) <= 1e-30 * (max(abs(a), abs(b)) if a and b else 1e-15) for a, b in pairs
    )


def _variables(text: str) -> set[str]:
    return set(re.findall(_VARIABLE, re.sub(f"{FUNCTIONS}|π|e", " ", text)))


@lru_cache(maxsize=4096)
def _values(text: str) -> tuple[Any, ...]:
    """The formula's value at each point, or None there. Empty if it cannot be read, or takes too long."""
    if not (latex := _as_latex(text)):
        return ()
    if plain := _PLAIN.fullmatch(text):  # it needs no parser
        from sympy import Rational  # noqa: PLC0415

        return (_value(Rational(Fraction(plain[1]) / int(plain[2] or 1)), 0),) * len(_POINTS)
    from latex2sympy2_extended.latex2sympy2 import ConversionConfig, latex2sympy  # noqa: PLC0415

    config = ConversionConfig(lowercase_symbols=False)
    try:
        with _PARSING, nullcontext() if _is_quick(text) else _time_limit():
            tree = latex2sympy(latex, normalization_config=None, conversion_config=config)
            points = range(len(_POINTS)) if tree.free_symbols else [0] * len(_POINTS)
            return tuple(_value(tree, point) for point in points)
    except (Exception, _OutOfTime):  # the library reports bad syntax as a bare Exception
        return ()


def _as_latex(text: str) -> str | None:
    """Leaves the library nothing to guess: it would take `2(3)` for 5, `I` for a root of -1 and `x^T` for x."""
    text = re.sub(r"(?<=\^)(-(?:[\d.]+|\w)|\d*\.\d+)|(?<=√)([\d.]+|\w)", r"(\1\2)", text)
    text = re.sub(r"\|([^|]+)\|", r"abs(\1)", text.replace("[", "(").replace("]", ")"))
    text = _BEFORE_A_FUNCTION.sub(r"\1(\2)", text)
    if re.search(r"\^\w+\^", text):  # 2^3^2 has two readings
        return None
    depth = max(itertools.accumulate((each == "(") - (each == ")") for each in text), default=0)
    if depth > _MAX_DEPTH or re.search(rf"(?:[-+!] ?|(?:{FUNCTIONS}) ?){{{_MAX_DEPTH}}}", text):
        return None
    written: list[str] = []
    closers: list[str] = []
    last, after_value = "", False
    for token in _TOKEN.findall(text):
        is_function = token == "√" or bool(re.fullmatch(FUNCTIONS, token))
        is_number = bool(_PLAIN.fullmatch(token))
        if is_number and last[-1:].isdigit() and after_value:
            return None
        is_value = not is_function and (is_number or token[0].isalpha())
        if after_value and (is_value or is_function or token == "("):
            written.append(r"\cdot")
        if token == "(":
            opener, closer = ("{", "}") if last in ("^", "√") else ("|", "|") if last == "abs" else ("(", ")")
            written.append(opener)
            closers.append(closer)
        elif token == ")" and closers:
            written.append(closers.pop())
        elif token in _COMMANDS or is_function:
            written.append(_COMMANDS.get(token, f"\\{token}"))
        elif re.fullmatch(_VARIABLE, token):
            written.append(rf"\variable{{v{token.encode().hex()}}}")
        elif is_number:
            above, below = Fraction(token).as_integer_ratio()
            written.append(rf"\frac{{{above}}}{{{below}}}" if below > 1 else str(above))
        elif token in "+-/^!" or (token, last) == ("_", "log"):
            written.append(token)
        else:
            return None
        is_setting = len(written) > 2 and re.fullmatch(rf"\\(?:{FUNCTIONS})[_^]", "".join(written[-3:-1]))
        last, after_value = token, (is_value or token in ")!") and not is_setting  # as the 2 of sin^2 x is
    return " ".join(written)


def _is_quick(text: str) -> bool:
    """Watching the clock doubles the parser's time, and a short formula such as `(16π-12)/3` cannot take long."""
    brackets = sum(map(text.count, "([|"))
    return len(text) <= 24 and brackets <= 3 and not re.search(f"!|{FUNCTIONS}", text)


@contextmanager
def _time_limit() -> Iterator[None]:
    """Looks at the clock as functions are called. Unlike a signal, that works in any thread."""
    deadline, before, calls = time.thread_time() + SECONDS, sys.gettrace(), itertools.count()

    def check(*_: object) -> None:
        if next(calls) % 500 == 0 and time.thread_time() > deadline:
            raise _OutOfTime

    sys.settrace(check)
    try:
        yield
    finally:
        sys.settrace(before)


@lru_cache(maxsize=1024)
def _value(node: Any, point: int) -> Any:
    """From the leaves up, with every operand limited in size, since no clock can stop one long multiplication."""
    import sympy  # noqa: PLC0415

    if node.is_Symbol:  # uneven values, the same in every formula; at two points their signs differ too
        chance = random.Random(f"{node.name} {point}")
        size = chance.uniform(0.3, 3) * _POINTS[point] * (chance.choice((1, -1)) if point in (2, 3) else 1)
        node = sympy.E if node.name == f"v{b'e'.hex()}" else sympy.Float(size, _DIGITS)
    elif operands := [_value(each, point) for each in node.args]:
        if None in operands or abs(operands[-1]) > (
            1e300 if node.is_Add or node.is_Mul else 1e6 if node.is_Function else 1e4
        ):
            return None
        node = node.func(*operands)
    value = node.evalf(_DIGITS)
    return value if value.is_finite and (not value or _sizes()[0] <= abs(value) <= _sizes()[1]) else None


@cache
def _sizes() -> tuple[Any, Any]:
    """The least and the most that a value may be."""
    import sympy  # noqa: PLC0415

    return sympy.exp(-1e5), sympy.exp(1e5)
