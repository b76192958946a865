"""When two open answers are the same, however each is written."""

import re
from fractions import Fraction
from typing import TYPE_CHECKING

from pixelproof.answers import quantities
from pixelproof.answers.notation import plain
from pixelproof.answers.parsing import Kind
from pixelproof.answers.quantities import Quantity

if TYPE_CHECKING:
    from pixelproof.answers.target import AnswerForm

_CODE = re.compile(r"0\d+")
_ASKS_CODE = re.compile(r"(?i)\b(?:version|code|serial|plate|phone|isbn|section|chapter|date|score ?line)\b")
_ASKS_FRACTION = re.compile(r"(?i)probabilit|fraction|\bratio\b|proportion|chance|decimal")
_NAMED = re.compile(r"[^\W\d_](?:\(\w\))? ?= ?(?=[^=]+$)")


def text_key(text: str) -> str:
    """A plain text without case, a leading article, or the spacing and spelling of its mathematics."""
    text = re.sub(r"^(?:the|an?) (?=[^\W\d]{3})", "", text.casefold())
    if text.isalpha() and text != "pi":
        return text
    text = re.sub(r"(?<![a-z])pi\b", "π", text).replace("sqrt", "√").replace("**", "^")
    text = re.sub(r" ?([^\w\s]|π) ?", r"\1", re.sub("[\u00d7·]", "*", text))
    text = re.sub(r"(?<=[√^/])\(([\d.]+|\w)\)(?!\d)|(?<=\d)[* ](?=[^\W\d]|[√(])", r"\1", text)
    return text.rstrip("!") if text.rstrip("!")[-1:].isalpha() and len(text) > 2 else text


def amount(text: str, form: "AnswerForm") -> Quantity | None:
    """A plain text as a number, without the unit if the question gives it. None for words and codes."""
    if form.kind == Kind.TEXT and (_CODE.match(text) or _ASKS_CODE.search(form.question)):
        return None
    if not (found := quantities.quantity(text)):
        return None
    if form.unit and (stated := plain(form.unit).casefold()) and text.casefold().endswith(stated):
        alone = quantities.quantity(text[: -len(stated)].strip())  # "3 million", where the unit is "million"
        if alone and not alone.rest and not alone.unit:
            return alone
    if found.rest:
        counted = found.rest.casefold().removesuffix("s")
        asked = len(counted) > 2 and f"how many {counted}" in form.question.casefold()
        return found._replace(rest="") if asked else None
    if found.unit == "%" and _wants_fraction(form):
        return Quantity(found.value / 100, quantities.decimal(found.value / 100), "", "")
    return found._replace(unit="") if found.unit and _is_given(found.unit, form) else found


def key(answer: str, form: "AnswerForm") -> str:
    text = plain(answer) or answer
    if not (found := amount(text, form)):
        return text_key(text)
    return f"{quantities.decimal(_at_precision(found.value, form))} {found.unit}".rstrip()


def is_close(given: str, right: str, form: "AnswerForm") -> bool:
    """The likenesses that no key can hold: a tolerance, a unit or "x =" on one side only, and algebra."""
    given, right = plain(given), plain(right)
    if bool(_NAMED.match(given)) != bool(_NAMED.match(right)):
        given, right = (
            each[found.end() :] if (found := _NAMED.match(each)) else each for each in (given, right)
        )
        if key(given, form) == key(right, form):
            return True
    ours, theirs = amount(right, form), amount(given, form)
    if ours and theirs:
        return _units_fit(theirs.unit, ours.unit, form) and _within(theirs.value, ours.value, right, form)
    if _CODE.match(given) or _CODE.match(right) or _ASKS_CODE.search(form.question):
        return False
    from pixelproof.answers import algebra  # noqa: PLC0415

    if form.precision is not None or form.tolerance:
        first, second = algebra.value_of(given), ours.value if ours else algebra.value_of(right)
        if first is not None and second is not None:
            return _within(first, second, right, form)
    return algebra.equal(theirs.written if theirs else given, ours.written if ours else right)


def wanted_unit(form: "AnswerForm") -> str:
    return quantities.unit_named(plain(form.unit)) if form.unit else quantities.asked_unit(form.question)


def _is_given(unit: str, form: "AnswerForm") -> bool:
    if not form.unit:
        return quantities.implies(form.question, unit)
    return unit == (wanted := wanted_unit(form)) or (unit == "°" and wanted.startswith("°"))


def _wants_fraction(form: "AnswerForm") -> bool:
    return bool(_ASKS_FRACTION.search(form.question)) and not _is_given("%", form)


def _units_fit(given: str, right: str, form: "AnswerForm") -> bool:
    if given == right or not given:
        return True
    return not right and given not in ("%", "°") and not form.unit and not wanted_unit(form)


def _at_precision(value: Fraction, form: "AnswerForm") -> Fraction:
    return value if form.precision is None else quantities.rounded(value, form.precision)


def _within(given: Fraction, right: Fraction, written: str, form: "AnswerForm") -> bool:
    if _at_precision(given, form) == _at_precision(right, form):
        return True
    if not form.tolerance or (not form.unit and quantities.is_year(written, form.question)):
        return False
    return abs(given - right) <= Fraction(str(form.tolerance)) * abs(right)
