"""A first pass over a table's answers, for what no single row can tell."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from pixelproof.errors import InputError
from pixelproof.formats.reading import companions
from pixelproof.formats.reading.choices import (
    Options,
    letter_in,
    read_options,
    split_question,
    tidy,
    whole_number,
)
from pixelproof.formats.reading.columns import ANSWER_FIELDS, Origin
from pixelproof.formats.reading.image_cells import images_in
from pixelproof.formats.reading.keys import KeyReading, KeyTally, key_parts
from pixelproof.formats.reading.layouts import Layout, SourceTable
from pixelproof.formats.tables import Row

ROTATION = 1_000_000  # in VLMEvalKit, an index plus a multiple of this has the same options in another order
_FEW = 5  # so few open answers may all be -1 by chance


class KeyCells:
    """Finds a row's question, options and key, in the same way for the survey and for the reading."""

    def __init__(self, table: SourceTable, origins: Mapping[str, Origin]) -> None:
        self._origins, self._is_export = origins, table.is_export
        self.field = next((name for name in (*ANSWER_FIELDS, "accepted_answers") if name in origins), "")
        self.column = origins[self.field].label(table.names) if self.field else ""
        self.asked = next((reading for reading in KeyReading if reading.field == self.field), None)
        # Hugging Face stores a class as a number, and -1 where the class is withheld.
        names = companions.class_names(table)
        self.class_names = {} if self.asked in (KeyReading.INDEX, KeyReading.NUMBER) else names
        self._is_class = bool(self.field) and not names.keys().isdisjoint(origins[self.field].columns)

    def with_class_names(self, row: Row) -> Row:
        named = {
            column: names[number]
            for column, names in self.class_names.items()
            if (number := whole_number(row.cells.get(column))) is not None and 0 <= number < len(names)
        }
        return Row(row.number, {**row.cells, **named}, row.names) if named else row

    def key(self, row: Row) -> object:
        return self._origins[self.field].value(row) if self.field else None

    def options(self, row: Row) -> tuple[Options, str]:
        """With the question that remains, if the options stood inside it."""
        if "options" in self._origins:
            return read_options(self._origins["options"].value(row)), ""
        question, key = self._origins["question"].value(row), self.key(row)
        if isinstance(question, str) and isinstance(key, str) and not self._is_export:
            rest, options = split_question(tidy(question))
            if rest and options.texts and all(map(letter_in, key_parts(key, options))):
                return options, rest
        return Options(), ""

    def is_hidden(self, key: object, options: Options) -> bool:
        if self._is_export or not isinstance(key, str) or (text := key.strip()) not in ("?", "-1", "-1.0"):
            return False
        return not options.spelt(text) and (text == "?" or self._is_class or bool(options.texts))


@dataclass
class Survey:
    reading: KeyReading = KeyReading.TEXT
    strict: bool = False  # the reading is known, and was not chosen from the rows
    keys: KeyTally = field(default_factory=KeyTally)
    all_hidden: bool = False
    has_images: bool = True  # in any row
    rotated: set[int] = field(default_factory=set)  # the indexes of questions that come in several orders


def survey(table: SourceTable, origins: Mapping[str, Origin]) -> Survey:
    cells, found = KeyCells(table, origins), Survey()
    if table.is_export and not cells.asked:
        is_lettered = "options" in origins and len(origins["options"].columns) > 1
        return Survey(KeyReading.LETTER if is_lettered else KeyReading.TEXT, strict=True)
    unseen = {name: origin for name, origin in origins.items() if origin.is_nested(table.names)}
    has_indexes = table.layout == Layout.VLMEVALKIT
    asked: Counter[tuple[int, int]] = Counter()
    visible = minus_ones = 0
    images = [origins[name] for name in ("image", "images") if name in origins]
    found.has_images = False
    for raw in islice(table.rows(), table.size):
        row = cells.with_class_names(raw)
        found.has_images = found.has_images or any(_names_an_image(origin, row) for origin in images)
        unseen = unseen and {name: origin for name, origin in unseen.items() if not origin.is_filled(row)}
        if has_indexes and (index := whole_number(row.cells.get("index"))) is not None:
            asked[index % ROTATION, hash(row.text("question"))] += 1
            if index >= ROTATION:
                found.rotated.add(index % ROTATION)
        with suppress(InputError):  # reading the row reports it
            key, options = cells.key(row), Options()
            visible += (is_given := key is not None and key != [] and bool(tidy(key)))
            options, _ = cells.options(row)
            if cells.is_hidden(key, options):
                visible -= 1
            elif is_given and options.texts:
                found.keys.add(row.number, key, options)
            elif is_given:
                minus_ones += whole_number(key) == -1
    for name, origin in unseen.items():
        raise InputError(f"{name} is mapped to {origin.label(table.names)!r}, which no row holds")
    found.rotated &= {index for (index, _), count in asked.items() if count > 1}
    only_minus_ones = minus_ones == visible and (visible >= _FEW or cells.column.lower() == "label")
    found.all_hidden = not visible or only_minus_ones
    found.reading, found.strict = cells.asked or found.keys.best()[0], bool(cells.asked)
    return found


def _names_an_image(origin: Origin, row: Row) -> bool:
    return any(images_in(Origin((column,)).value(row)) for column in origin.columns) or bool(origin.template)
