"""How a column of answers names its options: by their texts, their letters or their positions.

One cell cannot tell: `A` among the options `B`, `A` is either. So a whole file is counted first, and one
reading is chosen for all its rows.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from pixelproof.errors import InputError
from pixelproof.formats.reading.choices import Options, letter_in, not_among, read_answer, tidy, whole_number
from pixelproof.formats.reading.lists import parse_list
from pixelproof.formats.reading.problems import quoted

_CLOSE = 0.8  # a reading that fits this share of the rows that the best one fits is still in doubt
_REMEMBERED = 1000
_PAST_THE_END = 3  # so many keys one past the last option, and never a 0, are no accident
_BETWEEN = re.compile(r"\s*[,;&/+]\s*(?:and )?|\s+and\s+|\s+")


class KeyReading(StrEnum):
    TEXT = "texts"
    LETTER = "letters"
    INDEX = "positions from 0"
    NUMBER = "positions from 1"

    @property
    def field(self) -> str:
        """The field of a mapping that asks for this reading."""
        return f"answer_{self.name.lower()}"

    def option(self, answer: str, options: Options) -> str | None:
        if self is KeyReading.TEXT:
            return options.spelt(answer)
        if self is KeyReading.LETTER:
            return options.lettered(answer)
        number = whole_number(answer)
        return None if number is None else options.at(number - (self is KeyReading.NUMBER))

    def looks_like(self, text: str) -> bool:
        """Whether the text has the shape of this reading's keys. Texts have no shape."""
        if self is KeyReading.LETTER:
            return bool(letter_in(text))
        return self is not KeyReading.TEXT and whole_number(text) is not None


_TEXT, _LETTER, _INDEX, _NUMBER = _READINGS = tuple(KeyReading)


@dataclass
class KeyTally:
    """What the rows of a file say about how its keys are meant."""

    rows: int = 0
    fits: Counter[KeyReading] = field(default_factory=Counter)
    # Readings that fit a row where no option has the key's shape, so that the key cannot be a faulty text.
    proven: set[KeyReading] = field(default_factory=set)
    # For two readings, the first row in which they differ: its number, its key and the two options.
    differences: dict[tuple[KeyReading, KeyReading], tuple[int, str, str, str]] = field(default_factory=dict)
    own_letters: int = 0  # rows such as B among A, B, C, which say nothing for texts against letters
    labelled: bool = False  # the file gives its options letters
    self_lettered: int = 0  # rows whose options all start with a letter, as "(B) a square" does
    numbered_from_1: bool = False
    has_several: bool = False  # some row has several right options
    _found: dict[object, dict[KeyReading, str]] = field(default_factory=dict)

    def add(self, number: int, cell: object, options: Options) -> None:
        self.rows += 1
        self.self_lettered += bool(options.own_letters)
        # Many files repeat a few keys and options, and a repeat can only add to the counts.
        seen = (cell, options.places, bool(options.by_letter)) if isinstance(cell, str) else None
        if (found := self._found.get(seen)) is None:
            found = self._examine(number, cell, options)
            if seen and len(self._found) < _REMEMBERED:
                self._found[seen] = found
        for reading in found:
            self.fits[reading] += 1
        self.own_letters += _TEXT in found and found[_TEXT] == found.get(_LETTER)

    def _examine(self, number: int, cell: object, options: Options) -> dict[KeyReading, str]:
        """What the key names under each reading that fits it."""
        self.labelled |= bool(options.by_letter)
        self.numbered_from_1 |= options.numbered_from_1
        parts = key_parts(cell, options)
        found = {}
        for reading in _READINGS:
            named = [option for part in parts if (option := reading.option(part, options))]
            if named and len(named) == len(parts):
                found[reading] = ", ".join(named)
                if reading not in self.proven and not any(map(reading.looks_like, options.texts)):
                    self.proven.add(reading)
        self.has_several |= bool(found) and len(parts) > 1
        for one, first in found.items():
            for other, second in found.items():
                if first != second and (one, other) not in self.differences:
                    self.differences[one, other] = number, tidy(cell), first, second
        return found

    def best(self) -> list[KeyReading]:
        """The readings that fit the most rows, the usual one first."""
        positions = self._positions
        order = (_LETTER, _TEXT, positions) if self.labelled else (_TEXT, _LETTER, positions)
        # Where texts fit nearly all, the few other rows are more likely faults than proof of another reading.
        likely = [
            reading
            for reading in order
            if reading in (order[0], _TEXT) or reading in self.proven or self._texts_fall_short_of(reading)
        ]
        most = max(self.fits[reading] for reading in likely)
        return [reading for reading in likely if self.fits[reading] == most]

    def tied(self) -> list[KeyReading]:
        """The readings that no other outdoes, likely or not. Several mean that the rows cannot tell."""
        most = max(self.fits[reading] for reading in (_TEXT, _LETTER, self._positions))
        return [reading for reading in (_TEXT, _LETTER, self._positions) if self.fits[reading] == most]

    @property
    def _positions(self) -> KeyReading:
        lead = self.fits[_NUMBER] - self.fits[_INDEX]
        is_shown = self.fits[_NUMBER] == self.rows and lead >= _PAST_THE_END
        return _NUMBER if is_shown or (self.numbered_from_1 and lead >= 0) else _INDEX

    def _texts_fall_short_of(self, reading: KeyReading) -> bool:
        idle = self.own_letters if reading is _LETTER else 0
        return self.fits[_TEXT] - idle < _CLOSE * (self.fits[reading] - idle)

    def doubt(self, chosen: KeyReading, column: str) -> tuple[int, str] | None:
        """A row that another likely reading gives another answer, and a warning about it."""
        if chosen is _LETTER and self.labelled and self.fits[chosen] == self.rows:
            return None
        for other in sorted(_READINGS, key=lambda reading: -self.fits[reading]):
            if (chosen, other) not in self.differences or not self._rivals(chosen, other):
                continue
            number, key, ours, theirs = self.differences[chosen, other]
            return number, (
                f"the answers were read as {chosen}, but may be {other}: here {quoted(key)} is "
                f"{quoted(ours)}, and would be {quoted(theirs)}; if they are, use --map {other.field}={column}"
            )
        return None

    def _rivals(self, chosen: KeyReading, other: KeyReading) -> bool:
        if self.fits[other] >= self.fits[chosen]:
            return True
        if chosen is _TEXT:
            return other in self.proven
        return other is _TEXT and (
            chosen not in self.proven or self.fits[other] >= _CLOSE * self.fits[chosen]
        )


def key_parts(cell: object, options: Options) -> list[str]:
    """One part for each option that the key names: two for `A,C`, for `AC` and for a list of two."""
    if isinstance(cell, list):
        return [tidy(each) for each in cell]
    key = tidy(cell)
    if len(key) < 2 or options.spelt(key):
        return [key]
    if listed := parse_list(key):
        return [tidy(each) for each in listed]
    # Letters out of order are a word or an ordering, not a choice of several.
    letters = list(key) if key.isupper() and key.isalpha() else _BETWEEN.split(key)
    places = [letter_in(each) for each in letters]
    return letters if all(places) and places == sorted(set(places)) else [key]


def read_key(cell: object, options: Options, reading: KeyReading, *, strict: bool) -> tuple[list[str], str]:
    """The options that the key names, and a warning if it took another reading than its column's.

    With `strict`, or where the key has the reading's shape, no other reading is tried.
    """
    if isinstance(cell, dict):
        return [read_answer(cell, options)], ""
    named, warning, parts = [], "", key_parts(cell, options) or [""]
    if len(parts) > 1 and _is_a_word(tidy(cell), options, reading):
        parts = [tidy(cell)]
    for part in parts:
        if not (option := reading.option(part, options)):
            if strict or reading.looks_like(part):
                raise InputError(_misfit(part, options, reading))
            option = read_answer(part, options)
            warning = f"the file's answers are {reading}, but {quoted(part)} is not; read as {quoted(option)}"
        named.append(option)
    return list(dict.fromkeys(named)), warning


def _is_a_word(key: str, options: Options, reading: KeyReading) -> bool:
    """Among texts such as AB and BC, the key AC is a faulty text, and not the first and third options."""
    if not key.isalpha() or all(reading.option(letter, options) for letter in key):
        return False
    has_capitals = any(len(text) > 1 and text.isalpha() and text.isupper() for text in options.texts)
    return has_capitals or not all(map(options.lettered, key))


def _misfit(key: str, options: Options, reading: KeyReading) -> str:
    message = not_among(key, options) + ("" if reading is _TEXT else f", where answers are {reading}")
    if reading is _INDEX and _NUMBER.option(key, options):
        return f"{message}; if they count from 1, map their column to {_NUMBER.field}"
    return message
