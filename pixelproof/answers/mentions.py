"""The possible answers that a stretch of a reply mentions, and whether it stands by one of them."""

import re
from functools import cached_property
from typing import NamedTuple

from pixelproof.answers import equality, phrases, quantities
from pixelproof.answers.notation import plain
from pixelproof.answers.options import options_of
from pixelproof.answers.parsing import Kind
from pixelproof.answers.target import AnswerForm

_NUMBER = re.compile(
    rf"(?<![A-Za-z\d.^/√_])(?:(?<![\w)%°])-)?[$€£]?(?:\d+ (?=\d+/\d))?(?:{quantities.DIGITS}|\b{quantities.WORD})"
    r"(?:/\d+(?:\.\d+)?)?(?:e[+-]?\d\d?| ?[*x\u00d7] ?10\^-?\d\d?)?(?: (?:hundred|thousand|million|billion)\b)?"
    r"(?!\d|\.\d|(?:st|nd|rd|th)\b|-[a-z]{3})",
    re.IGNORECASE | re.ASCII,
)
_UNIT = re.compile(r" ?((?:square |cubic )?(?:[A-Za-z]+|%|°[CF]?)(?:/[a-z]+)?(?:\^\d)?)")
_GOES_ON = re.compile(
    r"(?!-\d+(?![\d√π*/]))(?:[π√^]|[a-z](?![a-z])|:\d| ?[π√]| ?[-+*/\u00d7÷] ?[\d(√π$])"
    r"(?:[^\s,;]| (?=[-+*/])|(?<=[-+*/]) )*"
)
_LETTER = re.compile(
    r"(?:\b(?i:option|choice|letter) \(?([A-Za-z])\b\)?|(?<![\w)])[(\[]([A-Z])[)\]]"
    r"|(?<![\w'°∠△^.])([A-Z])(?![A-Za-z\d'=]|-\w\w| ?=))",
    re.ASCII,
)
_AFTER_LETTER = re.compile(
    r" (?:is|was|has|because|since|as|and|or|with|which|would|seems|for|in|if)\b|(?! [a-z])"
)
_JOINS = re.compile(r"(?i)[\s,;&)(]*(?:and|to|[-\u2013])?[\s(]*")
_NEGATED = re.compile(
    r"(?i)(?:\bnot|n't|\bnever|\bnor|\bneither|rather than|instead of|except)(?: be)?(?: an?| the)?[ (]*$"
)
_EXPLAINS = re.compile(
    r"(?i)\.(?: |$)|[,;]? (?:because|since|as (?:it|the|shown|seen)|which|based on)\b| [-\u2013\u2014] | \((?=[a-z]{2})"
)


class Mention(NamedTuple):
    start: int
    end: int
    answer: str
    is_letter: bool = False


class Mentions:
    """Every text given to it is plain: see `flat`."""

    def __init__(self, form: AnswerForm, letters_are_positions: bool) -> None:
        self.form = form
        self.options = options_of(form.options, letters_are_positions)
        self.is_list = form.kind in (Kind.MULTIPLE, Kind.SEQUENCE, Kind.SET)
        self.is_numeric = form.kind in (Kind.INTEGER, Kind.NUMBER) or (
            form.kind == Kind.TEXT and bool(re.search(r"(?i)\bhow (?:many|much)\b", form.question))
        )

    @cached_property
    def yes_and_no(self) -> tuple[str, str] | None:
        """The two answers of a question that wants a yes or a no."""
        if self.form.kind == Kind.TEXT:
            asks = re.search(
                r"(?i)(?:^|[.,\n] ?)(?:is|are|was|were|does|do|did|has|have|can) [^.?]*\?", self.form.question
            )
            either = asks and " or " in asks[0]
            return (
                ("yes", "no") if (asks and not either) or "yes or no" in self.form.question.lower() else None
            )
        found = [
            [option for option, key in zip(self.options.all, self.options.keys, strict=True) if key in words]
            for words in (phrases.YES, phrases.NO)
        ]
        return (found[0][0], found[1][0]) if all(found) and not self.is_list else None

    def whole(self, text: str) -> str | None:
        """The answer that the text is, with nothing around it."""
        if self.form.kind == Kind.CHOICE:
            return self.options.named(text)
        if self.form.kind == Kind.MULTIPLE:
            return self.options.several(text)
        if self.is_list:
            return self.form.parse(text)
        found = quantities.quantity(text)
        if found and not found.rest:
            return self._number(text)
        return None

    def opening(self, text: str) -> str | None:
        """The answer with which a statement's text starts, unless another is offered beside it."""
        if answer := self.whole(text):
            return answer
        text = phrases.FILLER.sub("", text, count=1)
        head = _EXPLAINS.split(text, maxsplit=1)[0]
        if self.is_list:
            if phrases.ALTERNATIVE.match(text, len(head)):
                return None
            return self.whole(head) or self.whole(re.sub(r"^(?:the )?[a-z]{3,}s ", "", head))
        if not self.form.options and not self.is_numeric:
            if self.yes_and_no and (said := self.yes_or_no(text)):
                return said
            return self._text(text, head)
        if not self.form.options or ("=" in head and not re.match(r"\(?[A-Z]\b(?! ?=)", head)):
            text = _after_working(text)
        found = self.within(text, letters=True)
        if (
            not found
            or found[0].start > 40
            or phrases.WITHHOLDS.search(head)
            or not self.stands(text, found, 0)
        ):
            return self.yes_or_no(text) if not found else None
        first = found[0]
        if first.is_letter and found[1:] and not found[1].is_letter:
            beside = re.fullmatch(r"[\s.):,(\]-]*", text[first.end : found[1].start])
            if beside and found[1].answer != first.answer and not re.match(r" ?\w", text[found[1].end :]):
                return None  # the letter of one option and the text of another
        return first.answer

    def yes_or_no(self, text: str) -> str | None:
        """A leading "Yes," or "No.", but not "No one" or "Yes and no"."""
        if self.yes_and_no and (word := re.match(r"\W*(\w+)(?:$|[.,!:;]| [-\u2013\u2014(])(.*)", text)):
            if phrases.ALTERNATIVE.match(word[2]) or re.fullmatch(
                r"(?i)\W*(?:yes|no|true|false)\W*", word[2]
            ):
                return None
            for words, answer in zip((phrases.YES, phrases.NO), self.yes_and_no, strict=True):
                if word[1].lower() in words:
                    return answer
        return None

    def within(self, text: str, *, letters: bool = False) -> list[Mention]:
        """In order. A capital alone counts only with `letters`, or where the options are letters."""
        if not self.form.options:
            return self._numbers(text)
        found = []
        for letter in _LETTER.finditer(text):
            name = letter[1] or letter[2] or letter[3]
            if letter[3] and not (letters or name.lower() in self.options.keys):
                continue
            is_word = name in "AIa" and not letter[2] and not _AFTER_LETTER.match(text, letter.end())
            if not is_word and (option := self.options.by_letter(name)):
                found.append(Mention(*letter.span(), option, True))
        lowered = text.lower() if len(text.lower()) == len(text) else text
        for option, words in zip(self.options.all, self.options.texts, strict=True):
            if len(words.strip("()")) > 1 and not words.isdigit():
                found += [
                    Mention(start, start + len(words), option) for start in _places(words.lower(), lowered)
                ]
        if any(self.options.amounts):
            for number in _NUMBER.finditer(text):
                end, said = self._extent(text, number)
                if option := self.options.by_text(said):
                    found.append(Mention(number.start(), end, option))
        kept: list[Mention] = []
        for mention in sorted(found, key=lambda each: (each.start, -each.end)):
            if not kept or mention.start >= kept[-1].end:  # "red" within "dark red" is no mention
                kept.append(mention)
        return kept

    def stands(self, text: str, found: list[Mention], at: int) -> bool:
        """False if the mention is denied, or is one of several that are offered side by side."""
        this = found[at]
        before = text[max(0, this.start - 30) : this.start]
        if _NEGATED.search(before) or phrases.UNDECIDED.search(before):
            return False
        earlier = [each for each in found[:at] if not self.same(each.answer, this.answer)]
        later = [each for each in found[at + 1 :] if not self.same(each.answer, this.answer)]
        names_all = len({each.answer for each in found if each.is_letter}) >= len(self.form.options) > 2
        if names_all and not re.search(
            r"(?i)\b(?:not|because|since|others?|while|whereas|wrong|incorrect)\b", text
        ):
            return False
        pairs = [(rival, found[found.index(rival) + 1]) for rival in earlier[-1:]]
        pairs += [(found[found.index(rival) - 1], rival) for rival in later[:1]]
        return not any(self._side_by_side(text, left, right) for left, right in pairs)

    def _side_by_side(self, text: str, left: Mention, right: Mention) -> bool:
        between = text[left.end : right.start]
        if not self.form.options and (text[left.end - 1] == "%") != (text[right.end - 1] == "%"):
            return False  # "0.25, or 25%"
        if len(between) < 45 and (phrases.OFFERS.search(between) or between.strip() == "/"):
            return True
        restated = not self.form.options and "(" in between
        return bool(_JOINS.fullmatch(between)) and left.is_letter == right.is_letter and not restated

    def same(self, first: str, second: str) -> bool:
        return first == second or self.form.key(first) == self.form.key(second)

    def _numbers(self, text: str) -> list[Mention]:
        found: list[Mention] = []
        for number in _NUMBER.finditer(text):
            if found and number.start() < found[-1].end:
                continue
            if number[0].lower() == "one" and re.search(
                r"(?i)\b(?:the|this|that|each|no|which) $", text[max(0, number.start() - 7) : number.start()]
            ):
                continue
            end, said = self._extent(text, number)
            found.append(Mention(number.start(), end, self._number(said) or said))
        return found

    def _extent(self, text: str, number: re.Match[str]) -> tuple[int, str]:
        """A number goes on into its unit, or into the formula that it starts."""
        start, end = number.span()
        if (unit := _UNIT.match(text, end)) and unit[1] != "in" and quantities.unit_named(unit[1]):
            end = unit.end()
        elif more := _GOES_ON.match(text, end):
            end = more.end()
        return end, text[start:end].rstrip(".")

    def _number(self, text: str) -> str | None:
        """Without its unit, unless that is not the one asked for."""
        if self.form.kind == Kind.TEXT and not self.is_numeric:
            return text
        if not (found := equality.amount(text, self.form)):
            scaled = quantities.quantity(text)
            return text if scaled and not scaled.rest else None
        if (scale := re.fullmatch(r"(.+) ([mb]illion|thousand)", text)) and scale[2] in self.form.question:
            return self._number(scale[1])
        wanted = equality.wanted_unit(self.form)
        counts = found.unit in ("%", "°") and "how many" in self.form.question.lower()
        return f"{found.written} {found.unit}" if found.unit and (wanted or counts) else found.written

    def _text(self, text: str, head: str) -> str | None:
        if re.search(r"(?i)\b(?:[a-z]|mr|mrs|ms|dr|st|no|vs)$", head) and text.startswith(". ", len(head)):
            head = text  # "J. Smith"
        if len(head) > 200 or re.search(r"(?i)\b(?:either|or|maybe)\b|^not\b", head):
            return None
        if phrases.ALTERNATIVE.match(text, len(head)) or phrases.WITHHOLDS.search(head):
            return None
        return self.form.parse(head.replace('"', "") if head.count('"') == 1 else head)


def flat(text: str) -> str:
    """One plain line, without the emphasis inside it."""
    return plain(re.sub(r"(?<![\d)])\*\*|\*\*(?![\d(])|`|__", "", text))


def _after_working(text: str) -> str:
    """ "x = 2 + 3 = 5 cm" comes to "5 cm"."""
    working = re.match(r"(?:(?![a-z]{3}|\bor\b|\. )[^,;])*[=≈] ?", text)
    return text[working.end() :] if working else text


def _places(words: str, text: str) -> list[int]:
    """Where the words stand on their own: "12" does not hold "1", nor "nothing" "no"."""
    places, start = [], text.find(words)
    while start >= 0:
        before, after = text[max(0, start - 2) : start], text[start + len(words) : start + len(words) + 3]
        joined = words[0].isascii() and re.search(r"[a-z\d√/^-]$|\d\.$", before)
        runs_on = words[-1].isascii() and not re.match(r"s?(?![a-z\d√π/^]|[.,]\d|-[a-z])", after)
        determiner = words == "no" and re.match(r" [a-z]", after) and not after.startswith(" or")
        if not (joined or runs_on or determiner):
            places.append(start)
        start = text.find(words, start + len(words))
    return places
