"""When two open answers are the same, however each is written."""

import re
from fractions import Fraction

from pixelproof.answers import formulas, quantities
from pixelproof.answers.asked import Asked, Kind, stems
from pixelproof.answers.notation import has_words, plain, text_key
from pixelproof.answers.quantities import Quantity

_NAME = re.compile(r"(?:m? ?[∠△] ?)?(?:[^\W\d][\w' ]{0,24}|(?<=[∠△])\d|(?<=[∠△] )\d)(?:\([\w, ]+\))?")
_ESTIMATE = re.compile(
    r"(?i)^(?:(?:approximately|approx\.|about|around|roughly|exactly) |[~≈] ?)(?=[-$€£]?\d)"
)
_AGAIN = re.compile(r"(.+?),? (?:\((?:or |about |approximately |[~≈] ?)?([^()]+)\)|(?:or|[=≈]) (.+))")
_FRAME = re.compile(r"(?i)(.*?)(?:\b(?:is|are|was|were)|'s|'re) (.+)")
_ASKED_ABOUT = re.compile(
    r"(?i)\bwhat colou?r (?:is|are) the ([a-z]+)\?"
    r"|\bwh(?:at|ich) (?:(?:kind|type) of )?([a-z]+(?: [a-z]+)?) (?:is|are|has)\b"
)
# "The meeting starts at 10:30", and "Ann Lee signed the letter".
_SAID_OF = re.compile(r"(The [a-z ]+?) ((?:in|on|at) .+)|((?:[A-Z]\w+ )*[A-Z]\w+) ([a-z]+(?:ed|s) .+)")
_TRUTH = {"true": "yes", "false": "no"}


def amount(text: str, form: Asked) -> Quantity | None:
    """A plain text as a number, without the unit if the question gives it. None for words and codes."""
    if form.kind == Kind.TEXT and (
        re.match(r"0\d", text) or (re.fullmatch(r"\d+[./]\d+", text) and form.asks_code)
    ):
        return None
    if not (found := quantities.quantity(text)):
        return None
    if form.unit and (stated := plain(form.unit)) and text.endswith(stated):
        alone = quantities.quantity(text[: -len(stated)].strip())  # "3 million", where the unit is "million"
        if alone and not alone.rest and not alone.unit:
            return alone
    if found.rest:
        counted = found.rest.casefold().removesuffix("s")
        asked = len(counted) > 2 and f"how many {counted}" in form.question.casefold()
        return found._replace(rest="") if asked else None
    if found.unit == "%" and form.asks_fraction and not form.implies("%"):
        return Quantity(found.value / 100, quantities.decimal(found.value / 100), "", "")
    return found._replace(unit="") if found.unit and form.implies(found.unit) else found


def key(answer: str, form: Asked) -> str:
    """Equal for two answers exactly when they agree."""
    text = plain(answer) or answer
    if (found := amount(text, form)) and not _is_pair(found, answer, form):
        return f"{quantities.decimal(_at_precision(found.value, form))} {found.unit}".rstrip()
    text = text_key(text, is_formula=form.asks_formula)
    return _TRUTH[text] if text in _TRUTH and form.asks_yes_or_no else text


def depends_on_form(answer: str) -> bool:
    """Whether a question's unit, decimals or wording could change the answer's `key`."""
    text = plain(answer) or answer
    found = text_key(text)
    return bool(quantities.quantity(text)) or found in _TRUTH or found != text_key(text, is_formula=True)


def is_right(given: str, right: str, form: Asked) -> bool:
    """Adds the likenesses that no key can hold: a tolerance, a unit or "x =" on one side only, and algebra."""
    (our_name, ours), (their_name, theirs) = (_core(plain(each) or each, form) for each in (right, given))
    if right.count("=") > 1:  # "a = b = 2" says more than "a = 2"
        return key(given, form) == key(right, form)
    (our_value, our_unit), (their_value, their_unit) = without_unit(ours, form), without_unit(theirs, form)
    if (our_name and their_name and our_name != their_name) or (
        our_unit and their_unit and our_unit != their_unit
    ):
        return False
    if key(ours, form) in {key(each, form) for each in (theirs, _without_setting(theirs, form))}:
        return True
    wanted, said = amount(ours, form), amount(theirs, form)
    if wanted and _is_pair(wanted, right, form):
        return False
    if not our_unit and not _may_be_added(said.unit if said else their_unit, form):
        return False
    if wanted and said:
        return _within(said.value, wanted.value, our_value, form)
    return _same_value(their_value, our_value, form) or (
        bool(our_unit or their_unit) and their_value == our_value
    )


def worked_out(text: str) -> tuple[str, str]:
    """The name and the result in "x = 2 + 3 = 5". An equation, such as "2x = 10", is its own result."""
    if "=" not in text or re.search(
        r"[;<>≤≥]|,(?!\d{3})|!=|= ?[\d.]+ \w+ ?=|\b(?:or|and|if|not|but|almost|half|twice)\b", text
    ):
        return "", text
    first, *steps = (step.strip() for step in text.split("="))
    if _NAME.fullmatch(first):
        return text_key(first, is_formula=True), steps[-1]
    return "", steps[-1] if len(steps) > 1 or not re.search(r"[^\W\dπ]", first) else text


def said_once(text: str, form: Asked) -> str:
    """The first of "2 kg (4.4 lb)" or "√2 ≈ 1.41", where the second is the same amount. Any other text stays whole."""
    if not (found := _AGAIN.fullmatch(re.sub(" ?≈ ?", " ≈ ", text))):
        return text
    first, second = quantities.quantity(found[1]), quantities.quantity(found[2] or found[3])
    if (
        second
        and not (first and not first.rest)
        and (value := formulas.value_of(text_key(without_unit(found[1], form)[0])))
    ):
        first = Quantity(value, str(value), second.unit, "")
    return found[1] if first and second and quantities.is_restated(first, second) else text


def _core(text: str, form: Asked) -> tuple[str, str]:
    """The name, if any, and the answer, without the words of the question that stand around it."""
    if " " in text and (frame := _FRAME.fullmatch(text)) and frame[1] and form.supplies(frame[1]):
        text = frame[2]
    name, text = worked_out(re.sub(r"^(?:Thus|Therefore|Hence|So),? (?=.*=)", "", text))
    return name, said_once(_ESTIMATE.sub("", text), form)


def _without_setting(text: str, form: Asked) -> str:
    """Without what a sentence puts around an answer: "in Paris", "a red car", "Peru, at 4%"."""
    if " " not in text:
        return text
    text = re.sub(r"(?<=[a-z]),? at \$?[\d.,]+%?$", "", text) if form.question.startswith("Which") else text
    if (said := _SAID_OF.fullmatch(text)) and form.supplies(known := said[1] or said[4]):
        text = said[2] or said[3] if len(stems(known)) > 1 else text
    text = re.sub(r"^(?:[Ii]n|[Oo]n|[Aa]t) (?=[A-Z]|the |[\d(])", "", text)
    text = re.sub(r"^by ", "", text) if form.question.startswith("Who") else text
    asked = _ASKED_ABOUT.search(form.question)
    nouns = [*asked.groups("")] if asked else []
    return re.sub(rf" (?:{'|'.join(filter(None, ['colou?r', *nouns]))})$", "", text)


def without_unit(text: str, form: Asked) -> tuple[str, str]:
    """A number or a formula without variables, and its unit. The thing that is counted is a unit too."""
    if (found := quantities.quantity(text)) and not found.rest:
        return (found.written, found.unit) if found.unit else (text, "")
    if found and has_words(found.rest) and re.fullmatch(r"[A-Za-z ]+", found.rest) and not found.unit:
        is_counted = (
            form.asks_count and form.supplies(found.rest) and not re.search(r"\b(?:or|and)\b", found.rest)
        )
        return (found.written, found.rest.lower().removesuffix("s")) if is_counted else (text, "")
    ending = re.fullmatch(r"([\d.+\-*/^√π() ]*[\dπ)]) ?(m|°|[a-z]{2}[a-z ]*)(\^\d)?", text)
    unit = quantities.unit_named(ending[2] + (ending[3] or "")) if ending else ""
    return (ending[1], unit) if ending and unit else (text, "")


def _may_be_added(unit: str, form: Asked) -> bool:
    """Whether an answer may carry a unit that the right one lacks."""
    return not unit or form.implies(unit) or not (unit in ("%", "°") or form.unit or form.wanted_unit)


def _is_pair(found: Quantity, written: str, form: Asked) -> bool:
    return quantities.is_pair(found) and "frac" not in written and not form.asks_fraction


def _same_value(given: str, right: str, form: Asked) -> bool:
    if any(re.match(r"0\d", each) for each in (given, right)) or (
        form.asks_code and not re.search("[√π^]", right)
    ):
        return False
    is_formula = form.asks_formula
    first, second = text_key(given, is_formula=is_formula), text_key(right, is_formula=is_formula)
    if form.precision is not None or form.tolerance:
        ours, theirs = (
            found.value if (found := amount(each, form)) else formulas.value_of(each)
            for each in (second, first)
        )
        if ours is not None and theirs is not None:
            return _within(theirs, ours, right, form)
    first, second = (
        found.written if (found := amount(a, form)) else b for a, b in ((given, first), (right, second))
    )
    return formulas.equal(first, second)


def _at_precision(value: Fraction, form: Asked) -> Fraction:
    return value if form.precision is None else quantities.rounded(value, form.precision)


def _within(given: Fraction, right: Fraction, written: str, form: Asked) -> bool:
    if _at_precision(given, form) == _at_precision(right, form):
        return True
    if (
        given.denominator > 10**12 and abs(given - right) < abs(right) / 10**12
    ):  # a third, as a computer prints it
        return True
    if not form.tolerance or form.is_year(written):
        return False
    return abs(given - right) <= Fraction(str(form.tolerance)) * abs(right)
