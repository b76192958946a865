"""Which kind a task's open answers have, where nobody has said."""

import re
from collections.abc import Iterable

from pixelproof.answers.asked import Kind
from pixelproof.answers.notation import plain
from pixelproof.answers.quantities import quantity
from pixelproof.answers.stored import EMPTY, parse

_MOST_ODD = 0.2  # of a task's answers; one odd answer is always allowed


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


def task_kind(answers: Iterable[str]) -> Kind:
    """The kind of most of a task's answers. Unlike `infer_kind`, it need not fit them all: see `row_kind`."""
    distinct = set(answers)
    kinds = {answer: _own_kind(answer) for answer in distinct}
    odd = [answer for answer, kind in kinds.items() if kind == Kind.TEXT]
    numbers, allowed = len(distinct) - len(odd), _MOST_ODD * len(distinct)
    mostly_numbers = numbers > len(odd) and len(odd) <= max(1, allowed)
    if (listed := infer_kind(distinct)) in (Kind.SEQUENCE, Kind.SET) and odd:
        if any("," in answer for answer in odd) or not numbers:
            return listed
        if not mostly_numbers and any(answer.casefold() == EMPTY for answer in odd):
            return listed
    codes = any(re.fullmatch(r"0\d+", answer) for answer in odd) and len(set(map(len, distinct))) == 1
    if codes or not mostly_numbers:
        return Kind.TEXT
    return Kind.NUMBER if list(kinds.values()).count(Kind.NUMBER) > allowed else Kind.INTEGER


def row_kind(answers: Iterable[str], of_task: str) -> Kind:
    """The task's kind, unless one of the row's accepted answers could not be given in it."""
    if of_task not in (Kind.INTEGER, Kind.NUMBER):
        return Kind(of_task)
    kinds = {Kind(of_task), *map(_own_kind, answers)}
    return next(kind for kind in (Kind.TEXT, Kind.NUMBER, Kind.INTEGER) if kind in kinds)


def _own_kind(answer: str) -> Kind:
    if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", answer):
        return Kind.INTEGER
    text = plain(answer[:100])
    found = None if re.match(r"0\d|[A-Za-z]|\d{19}", text) else quantity(text)
    if not found or found.rest or found.unit:
        return Kind.TEXT
    return Kind.INTEGER if found.value.denominator == 1 and "/" not in text else Kind.NUMBER
