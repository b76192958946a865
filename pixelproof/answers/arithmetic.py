"""Works out one formula as it is written by hand, such as `2√(3)`, `sin^2 x` or `log_2 8`."""

import re
import threading
from collections.abc import Mapping, Sequence
from typing import Any

from mpmath import MPContext

from pixelproof.answers.notation import FUNCTIONS

_MATHS = MPContext()
_MATHS.dps = 50
_IN_USE = threading.Lock()  # mpmath changes a context's precision while it works
_FUNCTION = re.compile(FUNCTIONS)
_NUMBER = re.compile(r"[0-9]{0,40}\.?[0-9]{1,40}")
_CONSTANTS = {"π": +_MATHS.pi, "e": +_MATHS.e}
_END = ""
_AFTER_A_FACTOR = (_END, "+", "-", ")")
_MAX_DEPTH = 6  # of brackets
# Nothing can stop one long calculation, so every operand is limited in size.
_MAX_EXPONENT, _MAX_ARGUMENT, _MAX_BITS = 10**4, 10**6, 144_000


def calculate(tokens: Sequence[str], variables: Mapping[str, float]) -> Any:
    """A real or complex number of mpmath. None if the formula has no clear reading, or no value of a usable size."""
    with _IN_USE:
        try:
            return _Calculation(tokens, variables).whole()
        except (ArithmeticError, ValueError):
            return None


class _Calculation:
    """Each method takes its part of the formula off the tokens, and gives that part's value."""

    def __init__(self, tokens: Sequence[str], variables: Mapping[str, float]) -> None:
        self._left = [_END, *reversed(tokens)]
        self._named = _CONSTANTS | {name: _MATHS.mpf(value) for name, value in variables.items()}
        self._depth = 0

    def whole(self) -> Any:
        value = self._sum()
        self._expect(_END)
        return value

    @property
    def _next(self) -> str:
        return self._left[-1]

    def _takes(self, token: str) -> bool:
        if found := self._next == token:
            self._left.pop()
        return found

    def _expect(self, token: str) -> None:
        if not self._takes(token):
            raise ValueError(f"{self._next!r} is out of place.")

    def _sum(self) -> Any:
        value = self._product()
        while self._next in ("+", "-"):
            value += self._product()
        return value

    def _product(self, *, is_argument: bool = False) -> Any:
        """From left to right, so `1/2π` is half of π. An argument without brackets ends at the next function."""
        value = self._signed()
        while self._next not in _AFTER_A_FACTOR:
            following = self._left[-2] if self._next in ("*", "/") else self._next
            if is_argument and following != "abs" and _FUNCTION.fullmatch(following):
                break
            if self._takes("/"):
                value /= self._signed()
            else:
                self._takes("*")
                value *= self._signed()
        return _usable(value)

    def _signed(self) -> Any:
        is_negative = False
        while self._next in ("+", "-"):
            is_negative ^= self._left.pop() == "-"
        value = self._operand()
        if self._takes("^"):  # only once, as 2^3^2 has two readings
            value = _power(value, self._simple())
        while self._takes("!"):
            value = _usable(_MATHS.factorial(_at_most(value, _MAX_ARGUMENT)))
        return -value if is_negative else value

    def _operand(self) -> Any:
        if self._takes("√"):
            return _MATHS.sqrt(self._bracket())
        if self._takes("abs"):
            return abs(self._bracket())
        return self._function(self._left.pop()) if _FUNCTION.fullmatch(self._next) else self._simple()

    def _function(self, name: str) -> Any:
        base = self._symbol() if name == "log" and self._takes("_") else 10
        power = self._symbol() if self._takes("^") else 1
        argument = self._bracket() if self._next == "(" else self._product(is_argument=True)
        if name in ("log", "ln"):
            return _power(_usable(_MATHS.log(argument, base if name == "log" else None)), power)
        function = getattr(_MATHS, name.replace("arc", "a"))
        return _power(_usable(function(_at_most(argument, _MAX_ARGUMENT))), power)

    def _simple(self) -> Any:
        if self._next == "(":
            return self._bracket()
        if all(map(_NUMBER.fullmatch, self._left[-2:])):
            raise ValueError("Two numbers stand side by side.")
        return self._symbol()

    def _symbol(self) -> Any:
        if self._next in self._named:
            return self._named[self._left.pop()]
        if not _NUMBER.fullmatch(self._next):
            raise ValueError(f"{self._next!r} is out of place.")
        return _MATHS.mpf(self._left.pop())

    def _bracket(self) -> Any:
        self._expect("(")
        self._depth = _at_most(self._depth + 1, _MAX_DEPTH)
        value = self._sum()
        self._expect(")")
        self._depth -= 1
        return value


def _power(base: Any, exponent: Any) -> Any:
    return _usable(base ** _at_most(exponent, _MAX_EXPONENT))


def _at_most(value: Any, limit: int) -> Any:
    if abs(value) > limit:
        raise OverflowError
    return value


def _usable(value: Any) -> Any:
    if value and not abs(_MATHS.mag(value)) <= _MAX_BITS:  # nor is infinity, or NaN
        raise OverflowError
    return value
