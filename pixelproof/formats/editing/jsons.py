"""Finds the rows of a JSON or JSON Lines file where they are written, and edits them."""

from collections.abc import Callable, Collection, Iterator
from itertools import count, islice
from typing import Any, TextIO

from pixelproof.formats.editing.edits import Edits, InexpressibleError, Refusals, Splice, is_dropped
from pixelproof.formats.editing.json_values import Part, edited_json, parts_of, splices_among
from pixelproof.formats.tables import column_key, parse_json
from pixelproof.formats.tables.jsons import (
    OUTLINED,
    Stream,
    holds_rows_by_id,
    is_header,
    list_of_rows,
    shape_of,
)


def json_splices(
    opened: Callable[[], TextIO], expected: Collection[str], edits: Edits, refused: Refusals
) -> Iterator[Splice]:
    """`opened` gives the file's text anew, with its line ends as they are."""
    rows = _Rows(edits, expected, refused)
    shape, _ = shape_of(opened(), expected)
    if shape == "lines":
        yield from _of_lines(opened(), rows)
        return
    stream, numbers = Stream(opened()), count(1)

    def among(parts: Iterator[Part]) -> Iterator[Splice]:
        return splices_among((part, rows.edited(next(numbers), part.text)) for part in parts)

    if shape == "array":
        yield from among(parts_of(stream))
        return
    for outline in _outlines(Stream(opened())):
        if (under := list_of_rows(outline, expected)) is not None:
            for name in stream.members():
                if name == under:
                    yield from among(parts_of(stream))
                else:
                    stream.sample()
        elif holds_rows_by_id(outline, expected):
            yield from among(parts_of(stream))
        else:
            yield from among(iter([Part(0, stream.position, stream.position, stream.written())]))


def _outlines(stream: Stream) -> Iterator[dict[str, Any]]:
    """For each value of the file, enough to tell how it holds its rows."""
    while stream.peek():
        if stream.peek() != "{":
            stream.value()
            yield {}
            continue
        members = stream.members()
        yield {name: stream.sample() for name in islice(members, OUTLINED)}
        for _ in members:
            stream.sample()


def _of_lines(file: TextIO, rows: "_Rows") -> Iterator[Splice]:
    start = 0
    for number, line in enumerate(file, 1):
        if (text := rows.edited(number, line)) != line:
            yield Splice(start, start + len(line), text or "")
        start += len(line)


class _Rows:
    def __init__(self, edits: Edits, expected: Collection[str], refused: Refusals) -> None:
        self._edits, self._expected, self._refused = edits, expected, refused
        self._positions: dict[str, int] = {}  # of the columns, where a first array names them

    def edited(self, number: int, text: str) -> str | None:
        """None for a row that is dropped."""
        if number == 1 and text.startswith("[") and is_header(names := parse_json(text), self._expected):
            self._positions = {column_key(name): position for position, name in enumerate(names)}
        if not (edits := self._edits.get(number)):
            return text
        if is_dropped(edits):
            return None
        placed = {
            (self._positions.get(column_key(str(first)), first), *rest): value
            for (first, *rest), value in edits.items()
        }
        try:
            return edited_json(text, placed, escapes=text.isascii())
        except InexpressibleError as error:
            self._refused[number] = str(error)
            return text
