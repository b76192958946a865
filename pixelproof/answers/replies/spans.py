"""Reads all of a span as one answer, or gives nothing. A piece of a span is never an answer."""

import re
from functools import cached_property

from pixelproof.answers import equality, formulas, quantities, stored, typed
from pixelproof.answers.asked import Asked, Kind
from pixelproof.answers.notation import plain, text_key
from pixelproof.answers.options import options_of
from pixelproof.answers.replies import mentions, phrases
from pixelproof.answers.replies.mentions import Mention

_LEADING_LETTER = re.compile(
    r"(?i:(?:option|choice|letter) )?(?:[(\[]([A-Za-z])[)\]]|([A-Z])(?:[.):,]|$|(?= [-(\d$])))(.*)"
)
_DECORATION = re.compile(r"^(?:> (?=\*\*)|[✅👉] ?(?=.))|(?<=[\w*.!]) [✅✔\U0001f1e6-\U0001faff\ufe0f]+$")
_BULLET = re.compile(r"(?:[-*•]|\d{1,2}[.)]) (.+)")


def flat(text: str) -> str:
    """One plain line, without the emphasis inside it or an emoji beside it."""
    if text.startswith(">") or not text.isascii():
        text = _DECORATION.sub("", text)
    if "**" in text:
        text = re.sub(r"(?<![\w)])\*\*|\*\*(?![\w(])", "", re.sub(r"(?<![\w)])\*\*(.+?)\*\*", r"\1", text))
    return plain(text.replace("`", ""))


class SpanReader:
    """For one question. Every text given to it is `flat`, except where a method says otherwise."""

    def __init__(self, form: Asked, letters_are_positions: bool) -> None:
        self.form = form
        self.options = options_of(tuple(form.options), letters_are_positions)
        self.is_text = form.kind == Kind.TEXT
        # However wordily it is spelt, no option, number or formula is longer than this.
        self._longest = 2 * max([formulas.MAX_LENGTH, *map(len, form.options)])

    @cached_property
    def yes_and_no(self) -> tuple[str, str] | None:
        """The two answers of a question that wants a yes or a no."""
        if self.form.kind != Kind.CHOICE:
            return ("yes", "no") if self.form.asks_yes_or_no else None
        named = list(zip(self.options.all, self.options.keys, strict=True))
        yes, no = ([option for option, key in named if key in words] for words in (phrases.YES, phrases.NO))
        return (yes[0], no[0]) if yes and no else None

    def exact(self, text: str) -> str | None:
        """The option, list or number that the text is, with no word around it."""
        if len(text) > self._longest and not self.form.is_list:
            return None
        if self.form.kind == Kind.CHOICE:
            return self.options.named(text)
        if self.form.kind == Kind.MULTIPLE:
            return self.options.several(text)
        if self.form.is_list:
            return None if typed.means_cannot_tell(text) else typed.listed(text, self.form)
        return "0" if self.form.asks_count and text.lower() == "none" else self._number(text)

    def read(self, text: str) -> str | None:
        """The answer that the span gives, allowing for words that add nothing to it."""
        if self.is_text:
            return self._text(text)
        if answer := self.exact(text):
            return answer
        text = flat(phrases.FILLER.sub("", text, count=1))
        if phrases.WITHHOLDS.search(text) or text.endswith("?"):
            return None
        if self.form.is_list:
            return self.exact(text) or self.exact(re.sub(r"^(?:the )?[a-z]{3,}s ", "", text))
        if self.form.options and (lettered := _LEADING_LETTER.fullmatch(text)) and not self.exact(text):
            return self._lettered(lettered[1] or lettered[2], lettered[3].strip(" .,:-"))
        return self.exact(text) or self.yes_or_no(text) or self._among_words(self._result(text))

    def is_listing(self, text: str) -> bool:
        """Whether it has only items, and no word of a sentence."""
        has_word = re.search(r"\b[a-z]{3,}\b(?<!and)(?<!none)(?<!then)", text)
        return not has_word or bool(self.form.options and self.exact(text))

    def bulleted(self, lines: str) -> str | None:
        """A list with an item to a line, after at most a heading. The text is as it was written."""
        if not self.form.is_list or self.form.options:
            return None
        first, *rest = rows = lines.strip().split("\n")
        if flat(first).endswith(":") and not phrases.DENIES.search(first):
            rows = rest
        items = [flat(found[1]) for row in rows if (found := _BULLET.fullmatch(row))]
        is_bare = items and len(items) == len(rows) and not any(" " in item for item in items)
        return self.exact(", ".join(items)) if is_bare else None

    def yes_or_no(self, text: str) -> str | None:
        """A leading "Yes," or "No.", but not "No one", "No. 5" or "Yes and no"."""
        word = re.match(r"\W*(\w+)(?:$|[.,!:;]| ?[\u2014(]| - |(?= (?:there|it|they) ))(.*)", text)
        if not self.yes_and_no or not word or phrases.ALTERNATIVE.match(word[2]):
            return None
        if mentions.is_qualified(text[word.end(1) :], self.form) or re.match(
            r"(?i)\W*(?:(?:and )?(?:yes|no|true|false)(?:$|[^\w ])|wait\b|\d+$)", word[2]
        ):
            return None
        pairs = zip((phrases.YES, phrases.NO), self.yes_and_no, strict=True)
        return next((answer for words, answer in pairs if word[1].lower() in words), None)

    def mentions(self, text: str, *, letters: bool = False) -> list[Mention]:
        if self.form.options:
            return mentions.of_options(text, self.options, self.form, letters=letters)
        return [Mention(start, end, self._number(text[start:end])) for start, end in mentions.terms(text)]

    def same(self, first: str | None, second: str | None) -> bool:
        if first is None or second is None or self.form.options or self.form.is_list:
            return first == second
        return equality.key(first, self.form) == equality.key(second, self.form)

    def _text(self, text: str) -> str | None:
        is_refusal = phrases.WITHHOLDS.search(text) and len(text.split()) > 4
        if is_refusal or re.search(r"(?i)\beither\b.* or |, maybe ", text):
            return None
        return (" " in text and self.yes_or_no(text)) or stored.parse(text, Kind.TEXT)

    def _result(self, text: str) -> str:
        """What "x = 2 + 3 = 5 cm" comes to. "2x = 10" gives 10 only if the question asks for 2x."""
        text = equality.said_once(text, self.form) if self.form.options else text.replace("≈", "=")
        left, _, last = text.rpartition("=")
        is_asked = left and text_key(left.strip()) in text_key(plain(self.form.question[-600:]))
        return last.strip() if is_asked else equality.worked_out(text)[1]

    def _among_words(self, text: str) -> str | None:
        """One mention, with nothing beside it but the question's words, what is counted, or the same amount again."""
        text = equality.said_once(text, self.form)
        if answer := self.exact(text) or self.options.by_value(text):
            return answer
        found = self.mentions(text, letters=True)
        if not found or not mentions.stands(text, found, 0, self.form) or phrases.OFFERS.search(text):
            return None
        first, given = found[0], re.findall(r"[\d.]*\d", self.form.question)
        # What is ruled out, and working in brackets, may follow.
        after = re.split(r",? (?:and )?not\b(?= .)| \((?=.*(?:[a-z]{3}|=))", text[first.end :], maxsplit=1)[0]
        others = [
            each for each in self.mentions(after, letters=True) if after[each.start : each.end] not in given
        ]
        is_number = (first.start, first.end) in mentions.terms(text)
        if phrases.DENIES.search(after) or not all(self.same(each.answer, first.answer) for each in others):
            return None
        is_plain = first.is_letter or is_number or self.form.supplies(after.partition(",")[0])
        return first.answer if is_plain and self.form.supplies(text[: first.start]) else None

    def _lettered(self, letter: str, rest: str) -> str | None:
        """A letter names its option, unless what follows it is another answer."""
        option = self.options.by_letter(letter)
        if not option or (mentions.is_qualified(rest, self.form) and letter == option.strip("()")):
            return None
        rest = flat(rest[1:-1] if rest[:1] + rest[-1:] == "()" else rest)
        if named := self.options.by_value(self._result(rest)):
            return option if named == option else None
        is_number = quantities.quantity(plain(option))
        rivals = [
            each
            for each in self.mentions(rest, letters=True)
            if each.answer != option and (each.answer or is_number)
        ]
        is_listed = len({each.answer for each in rivals if each.is_letter}) > 1 and not phrases.DENIES.search(
            rest
        )
        is_beside = any(
            phrases.OFFERS.search(rest[: each.start][-20:])
            or (each.start <= 4 * each.is_letter and not re.match(r" [a-z]+ \w", rest[each.end :]))
            for each in rivals
            if not mentions.is_denied(rest, each.start, each.end)
        )
        is_withdrawn = phrases.ALTERNATIVE.match(rest) or phrases.DISMISSES.match(f" {rest}")
        return None if is_listed or is_beside or is_withdrawn else option

    def _number(self, text: str) -> str | None:
        """Without its unit, unless another one is asked for. A formula stays as it is."""
        form, scaled = self.form, re.fullmatch(r"(.+) ([mb]illion|thousand)", text)
        if scaled and scaled[2] in form.question and not self.is_text:
            text = scaled[1]
        if not (found := equality.amount(text, form)):
            value = text_key(equality.without_unit(text, form)[0])
            is_formula = formulas.is_formula(value) and not re.search("[,=≈<>≤≥±:]", value)
            return text if is_formula and re.search(r"[\dπ]", value) else None
        is_odd = form.wanted_unit or form.unit or (found.unit in ("%", "°") and form.asks_count)
        return (
            text
            if self.is_text
            else f"{found.written} {found.unit}"
            if found.unit and is_odd
            else found.written
        )
