"""The rows of other tables, found by a value that they share with a table of questions."""

import os
import pickle
from collections.abc import Sequence
from typing import IO, NamedTuple

from pixelproof.errors import InputError
from pixelproof.formats.reading.choices import tidy
from pixelproof.formats.reading.columns import origin_of
from pixelproof.formats.reading.problems import quoted
from pixelproof.formats.reading.source_tables import SourceTable
from pixelproof.formats.tables import Row


class JoinedRow(NamedTuple):
    file: str
    row: Row


class JoinedTables:
    """The rows wait in `scratch`, as they may hold images. Memory holds only where each one lies."""

    def __init__(self, tables: Sequence[SourceTable], column: str, scratch: IO[bytes]) -> None:
        self.tables, self._column, self._scratch = tables, column, scratch
        self._places: dict[str, int] | None = None
        self._twins: dict[str, str] = {}  # values that several unlike rows have, and where the second is

    def find(self, value: str) -> JoinedRow | None:
        if self._places is None:
            self._places = {}
            self._set_aside(self._places)
        if value in self._twins:
            raise InputError(f"several rows could be joined on {quoted(value)}, such as {self._twins[value]}")
        return self._read(self._places[value]) if value in self._places else None

    def _set_aside(self, places: dict[str, int]) -> None:
        for table in self.tables:
            origin = origin_of("the join", self._column, table.names, table.placeholders)
            for row in table.rows():
                if not (value := tidy(origin.value(row))):
                    continue
                if value not in places:
                    places[value] = self._scratch.seek(0, os.SEEK_END)
                    pickle.dump(JoinedRow(table.name, row), self._scratch)
                elif self._read(places[value]).row.cells != row.cells:
                    self._twins.setdefault(value, f"row {row.number} of {table.name}")

    def _read(self, place: int) -> JoinedRow:
        self._scratch.seek(place)
        joined: JoinedRow = pickle.load(self._scratch)  # only what `_set_aside` wrote, to a file with no name
        return joined
