"""Whether two formulas are equal: SymPy works both out, to 50 digits, at several points.

The text is parsed into a tree of arithmetic and is never run. Nothing is simplified or expanded, and the size of
every operand is limited, so each step is short. That lets a deadline between steps work in any thread.
"""

import ast
import operator
import re
import time
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from pixelproof.answers.equality import text_key

SECONDS = 0.5  # of this thread's CPU time, so that a busy machine changes no score
_MAX_LENGTH = 200
_DIGITS = 50
_POINTS = 6
_FUNCTIONS = {"√": "sqrt", "ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan"}
_FUNCTIONS |= {name: name for name in ("sin", "cos", "tan", "exp", "log", "abs")}
_TOKEN = re.compile(rf"{'|'.join(_FUNCTIONS)}|\d+\.?\d*|\.\d+|[^\W\d_]+?|\S", re.ASCII)
_WORD = re.compile("[a-z]{3}")
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


class _NoValueError(Exception):
    """Too large, undefined, too slow, or no arithmetic."""


def equal(first: str, second: str) -> bool:
    """For plain texts. Tuples and equations are compared part by part."""
    (frame, ours), (other_frame, theirs) = _parts(first), _parts(second)
    if frame != other_frame or not re.search(r"[-+*/^√π.]", text_key(first) + text_key(second)):
        return False
    trees = [(_tree(one), _tree(other)) for one, other in zip(ours, theirs, strict=True)]
    return all(one and other and _agree(one, other) for one, other in trees)


def value_of(text: str) -> Fraction | None:
    """The value of a formula without variables."""
    if not (tree := _tree(text_key(text))):
        return None
    try:
        value = _value(tree, {}, _deadline())
    except _NoValueError:
        return None
    return Fraction(float(value)) if value.is_real else None


def _deadline() -> float:
    import sympy  # noqa: F401, PLC0415  (its import must not count against the limit)

    return time.thread_time() + SECONDS


def _parts(text: str) -> tuple[str, list[str]]:
    text, brackets = text_key(text), ""
    if "," in text and text[0] in "([{" and text[-1] in ")]}":
        text, brackets = text[1:-1], text[0] + text[-1]
    pieces = re.split("([,=<>≤≥:])", text, maxsplit=8)
    return brackets + "".join(pieces[1::2]), pieces[::2]


def _tree(text: str) -> ast.expr | None:
    if len(text) > _MAX_LENGTH or _WORD.search(re.sub("|".join(_FUNCTIONS), " ", text)):
        return None
    if re.fullmatch(
        r"[a-z\d]+(?:-[a-z\d]+){2,}|\d+/\d+/\d+|\d{2,}-\d{2,}", text
    ):  # a date, a route or a range
        return None
    source, open_calls, after_value = [], 0, False
    tokens = _TOKEN.findall(re.sub(r"^(\d+) (\d+/\d+)$", r"\1+\2", text))
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        is_value = token not in _FUNCTIONS and (token[-1].isalnum() or token[0].isdigit())
        if not is_value and token not in _FUNCTIONS and token not in "+-*/^()":
            return None
        if after_value and (is_value or token == "(" or token in _FUNCTIONS):
            source.append("*")
        if token in _FUNCTIONS and following != "(":
            source.append(f"{_FUNCTIONS[token]}(")
            open_calls += 1
        elif is_value:
            source.append(repr(token) + ")" * open_calls)  # as text, so that no digit is lost
            open_calls = 0
        else:
            source.append(_FUNCTIONS.get(token, token.replace("^", "**")))
        after_value = is_value or token == ")"
    try:
        return ast.parse("".join(source), mode="eval").body
    except SyntaxError:
        return None


def _agree(first: ast.expr, second: ast.expr) -> bool:
    texts = {str(n.value) for tree in (first, second) for n in ast.walk(tree) if isinstance(n, ast.Constant)}
    names = sorted(text for text in texts if text.isalpha() and text not in "πe")
    deadline = _deadline()
    for point in range(_POINTS if names else 1):
        # Uneven values, some of them negative, so that the root of x^2 is not x.
        at = {
            name: (0.37 + (0.731 * (point + 1) * (place + 1.618) ** 2) % 2.9)
            * (-1) ** (point == 1 + place % 4)
            for place, name in enumerate(names)
        }
        try:
            ours, theirs = _value(first, at, deadline), _value(second, at, deadline)
        except _NoValueError:
            return False
        if abs(ours - theirs) > 1e-40 * (max(abs(ours), abs(theirs)) if ours and theirs else 1):
            return False
    return True


def _value(node: ast.expr, at: Mapping[str, float], deadline: float) -> Any:
    import sympy  # noqa: PLC0415

    if time.thread_time() > deadline:
        raise _NoValueError
    match node:
        case ast.Constant(value="π" | "e"):
            value = sympy.pi if node.value == "π" else sympy.E
        case ast.Constant(value=str(text)) if text in at or (text.isascii() and not text.isalpha()):
            value = sympy.Float(at.get(text, text), _DIGITS)
        case ast.UnaryOp(op=sign, operand=operand):
            value = _value(operand, at, deadline) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            first, second = _value(left, at, deadline), _value(right, at, deadline)
            if (isinstance(op, ast.Pow) and abs(second) > 1000) or (isinstance(op, ast.Div) and not second):
                raise _NoValueError
            value = _OPERATORS[type(op)](first, second)
        case ast.Call(func=ast.Name(id=name), args=[argument]) if name in _FUNCTIONS.values():
            if abs(inside := _value(argument, at, deadline)) > 1e15:
                raise _NoValueError
            value = abs(inside) if name == "abs" else getattr(sympy, name)(inside)
        case _:
            raise _NoValueError
    value = value.evalf(_DIGITS)
    if not value.is_finite or (value and not 1e-300 < abs(value) < 1e300):
        raise _NoValueError
    return value
