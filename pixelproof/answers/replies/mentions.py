"""The answers that a plain sentence mentions. Each takes in all that changes its meaning: never the 2 of "2√3"."""

import re
from typing import NamedTuple

from pixelproof.answers import quantities
from pixelproof.answers.asked import SMALL_WORDS, Asked
from pixelproof.answers.notation import FUNCTIONS, has_words
from pixelproof.answers.options import Options
from pixelproof.answers.replies import phrases

_SIGN = r"(?:[^\s,;:=≈\"\u3000-\u9fff\uac00-\ud7af]|(?<=\d)[,:](?=\d))"
_NUMBER = rf"(?:(?={_SIGN}*?[\dπ√∞]){_SIGN}+|(?i:{quantities.WORD})(?:-\w+)?)"
_VARIABLE = rf"(?:\(?(?:{FUNCTIONS}|pi|[b-zB-HJ-Z\u03b1-\u03c9])\b\)?(?![.']\w))"
_OPERATOR = r"(?: ?[-+*/\u00d7÷·^±<>≤≥] ?| (?:plus|minus|times|over|to|through|divided by|multiplied by|and a|point) )"
_BEFORE = (
    r"(?i:(?:(?:less|fewer|more|greater|larger|smaller|higher|lower) than(?: or equal to)?|at (?:least|most)|up to"
    r"|over|under|above|below|almost|nearly|minus|negative|twice|double|half(?: of)?|\w+ (?:root )?of(?<=root of)"
    r"|(?:square|cube|third|quarter|log|factorial) of|before|after|upwards of) "
    r"|至少|至多|最多|超过|不到|[<>≤≥≠±] ?|(?<![\w)] )- )"
)
_AFTER = (
    r"(?: (?i:hundreds?|thousands?|[mb]illions?|trillions?|dozens?|lakhs?|crores?"
    r"|squared|cubed|factorial|percent|per cent|halves|half"
    r"|thirds?|quarters?|\w+ths|and a \w+|or (?:so|more|less|fewer|above|below|over|under|\w+er)|at (?:least|most)"
    r"|and (?:up|above|over|under|below)|plus(?! \S)|below zero|[ap]\.?m|bce?)\b"
    r"| ?[%°+]|[万亿千百]|\w?以[上下]|厘米|米)"
)
_TERM = re.compile(
    rf"(?<!{_SIGN})(?:{_BEFORE})*(?:(?:{_VARIABLE}|[A-Z]{{1,2}}(?= ?[-+*/]))(?:{_OPERATOR})|(?:{FUNCTIONS}) )*{_NUMBER}"
    rf"(?:{_OPERATOR}(?:{_NUMBER}|{_VARIABLE}|[A-Za-z]{{1,2}}\b(?<![ai][nst]))|{_AFTER}"
    rf"| (?![(\[]|[A-Za-z]){_NUMBER}| (?!\([A-Z]\)){_VARIABLE})*"
)
_UNIT = re.compile(r" ((?:square |cubic |degrees )?[^\W\d]+(?:(?:/| per )[a-z]+)?(?:\^\d)?)")
_LABEL = re.compile(
    r"(?i)\d+(?:st|nd|rd|th|d)|\w+-[a-z]{3}.*|[∠△#].*|(?!sqrt|pi|sin|cos|tan|log|ln)[a-z]+[_-]?\d+"
)
# What makes a box, or another mark, one piece of a larger term.
_BEFORE_A_MARK = re.compile(
    r"(?:\b(?:least|most|over|under|minus|negative|twice)|(?:\d|\b[A-Z]\)?),? or|[\d)] ?(?:[+*/^-]|\\times|\\cdot)"
    r"|[<≤≥≠±√]|\\(?:[lgn]eq?|pm)|(?<=[\w)] )>|(?<!\S)-(?! )"
    r"|(?:\^|\\sqrt|frac(?:\{[^{}]*\})?)\{)[ $\\(]*\Z"
)
_AFTER_A_MARK = re.compile(
    r"\^(?!\{?\\circ)|(?: ?(?:[+/]|\\times|\\cdot) ?|\.| - (?=\d+[$.\s]*$))\d|\\(?:pi|sqrt)"
)
# Words that make a number another amount, or a name, unless the question has them too.
_RECOUNTS = re.compile(
    r" (pairs|rows|groups|sets) of | (more|fewer)\b|(?: [a-z]+){0,2}? (per|plus|minus|(?<=on )each|(?<=and )another) "
)
_PRONOUN = re.compile(r"(?i)\b(?:the|this|that|each|no|which|an? \w+) \0|\0 (?:could|can|may|might|moment)\b")
_NUMBERED = re.compile(r"(?i)\b(figure|step|question|page) $")
_LETTER = re.compile(
    r"(?:\b(?i:option|choice|letter) \(?([A-Za-z])\b\)?|(?<![\w)])[(\[]([A-Z])[)\]]"
    r"|(?<![\w'°∠△^.+*-])([A-Z])(?![A-Za-z\d'=^+*_]|-\w| ?=))",
    re.ASCII,
)
_AFTER_LETTER = re.compile(
    r" (?:is|was|has|because|since|as|and|or|with|which|would|seems|for|in|if)\b|(?! [a-z])"
)
_BESIDE_OPTION = re.compile(
    rf"{phrases.VERBS}|appears?|seems?|looks?|(?!(?:near|part|hard|bare)ly)\w+ly|but|not|so|thus|therefore"
    r"|then|also|because|since|while|than"
    r"|option|choice|only|about|around|indeed|could|should|may|might|if|when|due|either|maybe|perhaps|nor|rather|instead"
)
_JOINS = re.compile(r"(?i)[\s,;&)(]*(?:and|to|-)?[\s(]*")


class Mention(NamedTuple):
    start: int
    end: int
    answer: str | None  # None for a term that is no possible answer, such as "more than 3"
    is_letter: bool = False


def terms(text: str) -> list[tuple[int, int]]:
    """Where each number stands, together with its formula, bound and unit."""
    places: list[tuple[int, int]] = []
    for found in _TERM.finditer(text):
        start, term = found.start(), found[0].rstrip(".?'")
        while term.count(")") > term.count("(") and term[-1] == ")":
            term = term[:-1].rstrip(".")
        if term[0] == "(" and (term.count("(") > term.count(")") or re.fullmatch(r"\([^()]*\)", term)):
            start, term = start + 1, term[1:].removesuffix(")") if term.count("(") == 1 else term[1:]
        end = start + len(term)
        if not term or (_LABEL.fullmatch(term) and not re.fullmatch(quantities.WORD, term.lower())):
            continue
        if term.lower() == "one" and _PRONOUN.search(f"{text[:start]}\0{text[end:]}"):
            continue
        if (unit := _UNIT.match(text, end)) and unit[1] != "in" and quantities.unit_named(unit[1]):
            end = unit.end()
        if not places or start >= places[-1][1]:
            places.append((start, end))
    return places


def of_options(text: str, options: Options, form: Asked, *, letters: bool) -> list[Mention]:
    """A capital alone counts only with `letters`, or where the options are letters."""
    found = []
    for letter in _LETTER.finditer(text):
        name = letter[1] or letter[2] or letter[3]
        is_word = name in "AIa" and not letter[2] and not _AFTER_LETTER.match(text, letter.end())
        counts = not letter[3] or letters or name.lower() in options.keys
        if counts and not is_word and (option := options.by_letter(name)):
            found.append(Mention(*letter.span(), option, True))
    for option, words in zip(options.all, options.texts, strict=True):
        if (len(words.strip("()")) > 1 and not quantities.quantity(words)) or " " in words:
            pattern = rf"(?<![A-Za-z\d√/^+-])(?<!\d\.){re.escape(words)}s?(?![A-Za-z\d√π/^+]|[.,]\d|-\w)"
            case = re.IGNORECASE if has_words(words) or words.isalpha() else re.NOFLAG  # not for R^2 or 5 mW
            named = re.finditer(pattern, text, case) if words.lower() in text.lower() else ()
            found += [Mention(*each.span(), option) for each in named if _is_unqualified(each, form)]
    if any(re.search(r"[\dπ]", words) for words in options.texts):
        found += [Mention(start, end, options.by_value(text[start:end])) for start, end in terms(text)]
    kept: list[Mention] = []
    for mention in sorted(found, key=lambda each: (each.start, -each.end, each.answer is None)):
        if not kept or mention.start >= kept[-1].end:  # "red" within "dark red" is no mention
            kept.append(mention)
    return kept


def _is_unqualified(found: re.Match[str], form: Asked) -> bool:
    """False for "blue" in "light blue", "red" in "red panda" and "no" in "no doubt"."""
    before = re.search(r"(?<![\w'])([A-Za-z]{2,}) $", found.string[: found.start()])
    after = re.match(r" ([A-Za-z]+)", found.string[found.end() :])
    if found[0].lower() == "no" and after and after[1] != "or":
        return False
    words = [word[1].lower() for word in (before, after) if word]
    return all(word in SMALL_WORDS or _BESIDE_OPTION.fullmatch(word) or form.supplies(word) for word in words)


def is_qualified(after: str, form: Asked) -> bool:
    """Whether a word or two in brackets follow, which are neither the question's nor a unit: "4 (at most)"."""
    words = re.match(r"[).]? ?\(([A-Za-z]{2,}(?: [A-Za-z]+)?)\)", after)
    return bool(
        words
        and not (
            form.supplies(words[1]) or quantities.unit_named(words[1]) or phrases.FILLER.fullmatch(words[1])
        )
    )


def is_denied(text: str, start: int, end: int) -> bool:
    """Whether the words around a mark, a statement or a mention say that it is not the answer."""
    before = re.split(r"\n|[.!?] ", text[max(0, start - 80) : start])[-1]
    return bool(phrases.SETS_ASIDE.search(before) or phrases.DISMISSES.match(text, end))


def is_piece(text: str, start: int, end: int) -> bool:
    """Whether a mark is one part of a formula or a bound."""
    return bool(_BEFORE_A_MARK.search(text[max(0, start - 20) : start]) or _AFTER_A_MARK.match(text, end))


def stands(text: str, found: list[Mention], at: int, form: Asked) -> bool:
    """False if the mention is denied or qualified, or is one of several that are offered side by side."""
    this = found[at]
    if is_denied(text, this.start, this.end):
        return False
    other = _RECOUNTS.match(text, this.end) if form.asks_count and not this.is_letter else None
    other = other or (None if this.is_letter else _NUMBERED.search(text[: this.start]))
    if other and other[other.lastindex or 0].lower() not in form.question.lower():
        return False
    if re.match(
        r"\)? (?:(?:is|are) not|(?:isn|can|doesn)'t) ", text[this.end :]
    ) and not phrases.DENIES.search(form.question):
        return False
    if is_qualified(text[this.end :], form) and not any(
        this.end < each.start <= this.end + 3 for each in found
    ):
        return False
    names_all = len({each.answer for each in found if each.is_letter}) >= len(form.options) > 2
    if names_all and not re.search(
        r"(?i)\b(?:not|because|since|others?|while|whereas|wrong|incorrect)\b", text
    ):
        return False
    rivals = [place for place, each in enumerate(found) if each.answer != this.answer]
    pairs = [(found[place], found[place + 1]) for place in rivals if place < at][-1:]
    pairs += [(found[place - 1], found[place]) for place in rivals if place > at][:1]
    return not any(_side_by_side(text, left, right) for left, right in pairs)


def _side_by_side(text: str, left: Mention, right: Mention) -> bool:
    between = text[left.end : right.start]
    first, second = (quantities.quantity(text[each.start : each.end]) for each in (left, right))
    if first and second and quantities.is_restated(first, second):
        return False
    if len(between) < 45 and (phrases.OFFERS.search(between) or between.strip() == "/"):
        return True
    is_explained = "(" in between and not text.startswith(")", right.end)
    return bool(_JOINS.fullmatch(between)) and left.is_letter == right.is_letter and not is_explained
