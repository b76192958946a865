"""How a column of keys names its options: by their texts, their letters or their positions.

One cell cannot tell: `A` among the options `B`, `A` is either. So a whole file is counted first, and one
reading is chosen for all its rows.
"""

from collections import Counter
from dataclasses import dataclass, field

from pixelproof.formats.inference.doubts import Choice, Doubt
from pixelproof.formats.reading.choices import Options, tidy
from pixelproof.formats.reading.keys import has_shape, key_parts, option_named
from pixelproof.formats.reading.problems import quoted
from pixelproof.formats.recipes import KeyReading

_CLOSE = 0.8  # texts that fit this share of the rows that another reading fits are still in doubt
_REMEMBERED = 1000
_PAST_THE_END = 3  # so many keys one past the last option, and never a 0, are no accident
_TEXT, _LETTER, _INDEX, _NUMBER = _READINGS = tuple(KeyReading)


@dataclass
class OptionTally:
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
            if reading is not _TEXT and not (parts and has_shape(parts[0], reading)):
                continue
            named = [option for part in parts if (option := option_named(part, options, reading))]
            if named and len(named) == len(parts):
                found[reading] = ", ".join(named)
                if reading not in self.proven and not any(has_shape(text, reading) for text in options.texts):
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
        most = max(self.fits[reading] for reading in _READINGS)
        return [reading for reading in _READINGS if self.fits[reading] == most]

    @property
    def _positions(self) -> KeyReading:
        lead = self.fits[_NUMBER] - self.fits[_INDEX]
        is_shown = self.fits[_NUMBER] == self.rows and lead >= _PAST_THE_END
        return _NUMBER if is_shown or (self.numbered_from_1 and lead >= 0) else _INDEX

    def _texts_fall_short_of(self, reading: KeyReading) -> bool:
        idle = self.own_letters if reading is _LETTER else 0
        return self.fits[_TEXT] - idle < _CLOSE * (self.fits[reading] - idle)

    def doubt(self, chosen: KeyReading, file: str, column: str) -> Doubt | None:
        """A row to which another reading that fits gives another answer."""
        if chosen is _LETTER and self.labelled and self.fits[chosen] == self.rows:
            return None
        rivals = [
            other
            for other in _READINGS
            if (chosen, other) in self.differences and self._rivals(chosen, other)
        ]
        if not rivals:
            return None
        number, key, ours, _ = self.differences[chosen, rivals[0]]
        results = {chosen: quoted(ours)}
        for other in rivals:
            row, its_key, _, theirs = self.differences[chosen, other]
            results[other] = quoted(theirs) + f" (for {quoted(its_key)} in row {row})" * (row != number)
        choices = [
            Choice(way.value, result, f"fields.{way.field}={column}") for way, result in results.items()
        ]
        return Doubt(file, number, f"how does the key {quoted(key)} name its option?", choices)

    def _rivals(self, chosen: KeyReading, other: KeyReading) -> bool:
        return self.fits[other] >= self.fits[chosen] or (
            other is _TEXT and not self._texts_fall_short_of(chosen)
        )
