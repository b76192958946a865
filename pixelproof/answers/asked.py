"""What a question asks for, as its fields and its wording tell. Nothing here knows an answer."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from pixelproof.answers import quantities
from pixelproof.answers.notation import plain


class Kind(StrEnum):
    CHOICE = "choice"
    MULTIPLE = "multiple"  # one or more of the options
    INTEGER = "integer"
    NUMBER = "number"
    SEQUENCE = "sequence"
    SET = "set"
    TEXT = "text"


_SMALL = (
    "a an the is are was were be been do does did has have of in on at to for what which who how many much there "
    "this that these those it its they he she and or by with as from image picture photo figure shown based answer "
    "question you can i we my will would here visible given provided according"
)
SMALL_WORDS = frozenset(_SMALL.split())
_YES_OR_NO = re.compile(
    r"(?i)(?:^|[.,\n] ?)(?:is|are|was|were|does|do|did|has|have|can|could|will|would|should) (?:(?! or )[^.?])*\?"
    r"|yes\W{0,2} or \W{0,2}no\b|yes/no|true or false"
)
_YEAR = re.compile(
    r"\b(?:wh(?:at|ich)(?:'s| is| was)?(?: the)?(?: \w+)? year|date)\b"
    r"|(?<!in the )\byear (?:in which|when|of|with|that)\b|\byear:? ?_"
    r"|(?:^|[.?,] )when (?:did|was|were|is|does|do|will)\b|哪一?年",
    re.IGNORECASE,
)
_AMOUNT = re.compile(
    r"\b(?:how (?:many|much|\w+ (?:is|was|are|were))|number of|total|sum|average|mean|difference|amount"
    r"|price|cost|revenue|sales|population|count|value|area|length|height|weight|distance|volume)\b",
    re.IGNORECASE,
)
_CODE = re.compile(
    r"(?i)\b(?:what|which|read|give|name)\b[^.?]{0,30}"
    r"\b(?:version|code|serial|plate|phone|isbn|section|chapter|date|score ?line)\b"
)
_FRACTION = re.compile(r"(?i)probabilit|fraction|\bratio\b|proportion|chance|decimal")
_FORMULA = re.compile(r"(?i)formula|expression|equation|in terms of|latex")
_TOPICS = {
    "%": re.compile(r"(?i)%|per ?cent|\b(?:rate|share|accuracy)\b|百分"),
    "$": re.compile(r"(?i)\$\d|dollar|cost|price|pay|paid|spen[dt]|money"),
}


@dataclass(frozen=True)
class Asked:
    """The fields of an `AnswerForm`. The modules that read and compare answers take this part of it."""

    kind: str
    options: tuple[str, ...] = ()
    unit: str = ""
    precision: int | None = None  # decimals
    tolerance: float | None = None  # relative: 0.05 is 5%
    question: str = ""  # it may imply a unit, such as degrees

    @property
    def is_list(self) -> bool:
        return self.kind in (Kind.MULTIPLE, Kind.SEQUENCE, Kind.SET)

    @property
    def is_numeric(self) -> bool:
        return self.kind in (Kind.INTEGER, Kind.NUMBER)

    @property
    def asks_count(self) -> bool:
        return "how many" in self.question.lower()

    @property
    def asks_yes_or_no(self) -> bool:
        asks_more = re.search(r"(?i)\bif (?:yes|so)\b", self.question)
        return self.kind == Kind.TEXT and bool(_YES_OR_NO.search(self.question)) and not asks_more

    @property
    def asks_code(self) -> bool:
        return self.kind == Kind.TEXT and bool(_CODE.search(self.question))

    @property
    def asks_fraction(self) -> bool:
        return bool(_FRACTION.search(self.question))

    @property
    def asks_formula(self) -> bool:
        return bool(_FORMULA.search(self.question))

    @property
    def wanted_unit(self) -> str:
        """The stated unit, or the one in "how many minutes" or "in square metres"."""
        if self.unit:
            return quantities.unit_named(plain(self.unit))
        named = re.findall(
            r"(?i)(?:how many|\bin|unit:) ((?:square |cubic )?[^\s,.?)]{2,})(?! per)\b", self.question
        )
        return next(filter(None, map(quantities.unit_named, named)), "")

    def implies(self, unit: str) -> bool:
        """Whether a bare number, as the answer, would be understood in this unit."""
        if unit in _TOPICS and not self.unit:
            return bool(_TOPICS[unit].search(self.question))
        if (wanted := self.wanted_unit) or self.unit:
            return unit == wanted or (unit[0] == "°" and wanted[:1] == "°" and "°" in (unit, wanted))
        if unit == "°":
            return not self.asks_count
        mentioned = {
            quantities.unit_named(word)
            for word in re.findall(r"°[CF]|(?<![A-Za-z'])[A-Za-z]+", self.question)
        }
        return mentioned - {"", "in", "s", "°", "%", "$"} == {unit}

    def is_year(self, answer: str) -> bool:
        if self.unit or not re.fullmatch(r"\d{3,4}(?:\.0+)?", answer):
            return False
        return bool(_YEAR.search(self.question)) or (
            1500 <= float(answer) <= 2100 and not _AMOUNT.search(self.question)
        )

    def supplies(self, text: str) -> bool:
        """Whether the text adds no word to the question's own, so that nothing is lost without it."""
        return stems(text) <= stems(self.question)


@lru_cache(maxsize=256)
def stems(text: str) -> frozenset[str]:
    """The words that carry meaning, with "colours" as "color" and "holding" as "hold"."""
    words = re.findall(r"[^\W_]+", text[-2000:].lower().replace("'s", "").replace("our", "or"))
    return frozenset(
        re.sub(r"(?<=\w{3})(?:ing|e?[sd]|e)$", "", word) for word in words if word not in SMALL_WORDS
    )
