"""What the lists, commas and markers mean in keys that name no option."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pixelproof.answers import Kind
from pixelproof.formats.inference.doubts import Choice, Doubt
from pixelproof.formats.reading.choices import tidy, whole_number
from pixelproof.formats.reading.details import texts_in
from pixelproof.formats.reading.keys import COMMA_NUMBER, is_coordinates, is_quoted_list, marked_answers
from pixelproof.formats.reading.lists import parse_list
from pixelproof.formats.reading.problems import quoted
from pixelproof.formats.reading.questions import Question
from pixelproof.formats.recipes import Keys

_MARKER = re.compile(r"(?<=\S)\s*(<[A-Z]{2,}>)(?=\s*\S)")
_BARRED = re.compile(r"[^|()$]+(?:\|[^|()$]+)+")
# Brackets, pixels or shares in the key, or a question that asks for a place.
_PLACE = re.compile(
    r"(?i)^\(|^[0-9, -]*(?:[0-9]{3}|\.[0-9])|\b(?:b?box|coordinates?|click|point (?:to|at))\b"
)
_FEW = 5  # so few open answers may all be -1 by chance


class _Seen(NamedTuple):
    file: str
    row: int
    key: str


@dataclass
class OpenTally:
    """Each `_Seen` is the first key of its sort."""

    rows: int = 0
    minus_ones: int = 0
    called_hidden: int = 0
    listed: _Seen | None = None  # a list of several things
    has_quoted_lists: bool = False
    bracketed: _Seen | None = None  # a text in brackets, with commas and no quotes
    all_bracketed: bool = True
    markers: dict[str, _Seen] = field(default_factory=dict)
    commas: dict[str, _Seen] = field(default_factory=dict)  # by task: such as 2,5, which is no thousand
    wordy_tasks: set[str] = field(default_factory=set)  # those with a key that is no number at all
    has_stated_decimals: bool = False
    coordinates: int = 0  # keys of two or four numbers
    place: _Seen | None = None  # one of them that looks like a point or a box
    bars: int = 0  # keys such as grey|gray
    barred: _Seen | None = None

    def add(self, question: Question, key: object) -> None:
        self.rows += 1
        text = tidy(key)
        if text.isdecimal():  # most keys, so it is kept short
            self.all_bracketed = False
            return
        seen, kind = _Seen(question.file, question.number, text), tidy(question.cell("answer_kind")).lower()
        self.minus_ones += text in ("-1", "-1.0")
        self.called_hidden += text.lower() == "hidden"
        if not COMMA_NUMBER.fullmatch(text):
            self.wordy_tasks.add(tidy(question.cell("task")))
        elif whole_number(text) is None and not kind:
            self.commas.setdefault(tidy(question.cell("task")), seen)
        elif whole_number(text) is None:
            self.has_stated_decimals |= kind == Kind.NUMBER
        if not kind and is_coordinates(text):
            self.coordinates += 1
            if _PLACE.search(f"{text} {tidy(question.cell('question'))}"):
                self.place = self.place or seen
        elif _BARRED.fullmatch(text):
            self.bars, self.barred = self.bars + 1, self.barred or seen
        is_bracketed = False
        if isinstance(key, list):
            self.listed = self.listed or (seen if len(key) > 1 and not kind else None)
        elif is_quoted_list(key):
            self.has_quoted_lists = True
        elif is_bracketed := text.startswith("[") and not kind and len(parse_list(text) or ()) > 1:
            self.bracketed = self.bracketed or seen
        elif "<" in text:
            self.markers = dict.fromkeys(_MARKER.findall(text), seen) | self.markers
        self.all_bracketed &= is_bracketed

    def are_hidden(self, column: str) -> bool:
        """Whether every key only stands in for one that is withheld."""
        is_telling = self.rows >= _FEW or column.lower() == "label"
        return self.called_hidden == self.rows or (self.minus_ones == self.rows and is_telling)

    def settle(self, keys: Keys, column: str, *, lists_accepted: bool) -> tuple[Keys, list[Doubt]]:
        """`lists_accepted` is for a column whose name says that it lists the accepted answers."""
        doubts = list(self._marker_doubts(keys))
        if keys.lists is None:
            unclear = self.bracketed if lists_accepted or self.all_bracketed else None
            if seen := unclear or (None if lists_accepted else self.listed):
                doubts.append(_list_doubt(seen, column))
            elif self.place and self.coordinates == self.rows and not lists_accepted:
                doubts.append(_place_doubt(self.place))
            elif self.has_quoted_lists and not lists_accepted:
                keys = keys.replace(lists="accepted")
        if keys.commas is None:
            if seen := next((s for task, s in self.commas.items() if task not in self.wordy_tasks), None):
                doubts.append(_comma_doubt(seen))
            elif self.has_stated_decimals:
                keys = keys.replace(commas="decimal")
        return keys, doubts

    def _marker_doubts(self, keys: Keys) -> Iterator[Doubt]:
        if "" in (keys.any_of, keys.all_of):
            return
        markers = dict(self.markers)
        if self.barred and 5 * self.bars >= self.rows:  # a few may be texts that have a bar
            markers["|"] = self.barred
        for marker, seen in markers.items():
            if marker in (keys.any_of, keys.all_of):
                continue
            parts = marked_answers(seen.key, Keys(any_of=marker))
            meanings = {
                "any_of": Choice(
                    "any one is right", " or ".join(map(quoted, parts)), f"keys.any_of={marker}"
                ),
                "all_of": Choice("all are needed", " and ".join(map(quoted, parts)), f"keys.all_of={marker}"),
            }
            if free := [name for name in meanings if getattr(keys, name) is None]:
                choices = [
                    *map(meanings.__getitem__, free),
                    Choice("plain text", quoted(seen.key), f"keys.{free[0]}="),
                ]
                yield Doubt(seen.file, seen.row, f"what does {marker} mean in a key?", choices)


def _list_doubt(seen: _Seen, column: str) -> Doubt:
    items = texts_in(seen.key) or (seen.key,)
    choices = [
        Choice("one answer", quoted(seen.key), "keys.lists=text"),
        Choice(
            "several accepted answers",
            " or ".join(map(quoted, items[:5])),
            f"fields.accepted_answers={column}",
        ),
        Choice("a sequence", f"{quoted(', '.join(items))}, in this order", "keys.lists=sequence"),
        Choice("a set", f"{quoted(', '.join(items))}, in any order", "keys.lists=set"),
    ]
    question = f"what does the list {quoted(seen.key)} mean? Points and boxes are not supported."
    return Doubt(seen.file, seen.row, question, choices)


def _place_doubt(seen: _Seen) -> Doubt:
    choices = [
        Choice("one answer", f"the text {quoted(seen.key)}", "keys.lists=text"),
        Choice("a sequence", "exactly these numbers, in this order", "keys.lists=sequence"),
    ]
    question = f"what does the key {quoted(seen.key)} mean? Points and boxes are not supported."
    return Doubt(seen.file, seen.row, question, choices)


def _comma_doubt(seen: _Seen) -> Doubt:
    choices = [
        Choice("a decimal comma", f"the number {seen.key.replace(',', '.')}", "keys.commas=decimal"),
        Choice("a list", f"the numbers {seen.key.replace(',', ' and ')}", "keys.commas=list"),
    ]
    return Doubt(seen.file, seen.row, f"what does the comma in the key {quoted(seen.key)} mean?", choices)
