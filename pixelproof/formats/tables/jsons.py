"""JSON Lines, and JSON that holds its rows in an array or by id."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any, Literal, TextIO

from pixelproof.errors import InputError
from pixelproof.formats.tables.rows import BadRow, Number, Row, column_key, name_columns

MAX_VALUE = 200_000_000  # characters in one row
NOT_A_ROW = "it is not a JSON object"
_LARGE = 1 << 20  # characters; a longer object is read a piece at a time
OUTLINED = 200  # so many members of an object show how it holds its rows
_SPACE = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder(
    parse_int=Number,
    parse_float=Number,
    parse_constant=lambda name: None if name == "NaN" else name,  # NaN is how pandas leaves a cell empty
    strict=False,
)


def parse_json(text: str) -> Any:
    """With every number as it was typed. Raises ValueError."""
    try:
        return _DECODER.decode(text.lstrip("\ufeff"))
    except RecursionError:
        raise json.JSONDecodeError("Nested too deeply", text, 0) from None


def read_json(file: TextIO, expected: Collection[str]) -> Iterator[Row | BadRow]:
    """A row that is an array has the columns 0, 1, 2..., unless the first row names them."""
    typed: list[str] = []
    names: dict[str, str] = {}
    header: list[str] = []
    has_arrays = False  # by its first row: among objects, an array is a fault
    for position, (number, value) in enumerate(_values(file, expected)):
        if not position and (has_arrays := isinstance(value, list)) and is_header(value, expected):
            header = value
            continue
        if has_arrays and isinstance(value, list):
            value = {header[n] if n < len(header) else str(n): cell for n, cell in enumerate(value)}
        if isinstance(value, json.JSONDecodeError):
            yield BadRow(number, f"it is not valid JSON ({value.msg}, column {value.colno})")
        elif not isinstance(value, dict | None):
            yield BadRow(number, NOT_A_ROW)
        elif value and any(value.values()):  # a Number is text, so 0 counts
            if list(value) != typed:
                typed, names = list(value), name_columns(value, expected)
            yield Row(number, dict(zip(names, value.values(), strict=True)), names)


def is_header(cells: list[Any], expected: Collection[str]) -> bool:
    texts = [cell for cell in cells if type(cell) is str]
    return len(texts) == len(cells) and sum(column_key(text[:200]) in expected for text in texts) > 1


def _values(file: TextIO, expected: Collection[str]) -> Iterator[tuple[int, Any]]:
    shape, rows = shape_of(file, expected)
    return _lines(file) if shape == "lines" else enumerate(rows, 1)


def shape_of(
    file: TextIO, expected: Collection[str]
) -> tuple[Literal["array", "objects", "lines"], Iterator[Any]]:
    """With the rows, unless they are lines."""
    start = file.read(_LARGE)
    file.seek(0)
    if start.lstrip().startswith("["):
        return "array", Stream(file).rows()
    if len(start) == _LARGE and (rows := _rows_of_large_object(file, expected)):
        return "objects", rows
    file.seek(0)
    head = list(islice(filter(str.strip, iter(lambda: file.readline(MAX_VALUE), "")), 3))
    file.seek(0)
    if len(head) > 1 and any(line.startswith("{") and line.rstrip().endswith("}") for line in head):
        return "lines", iter(())
    return "objects", Stream(file).objects(expected)


def _lines(file: TextIO) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(file, 1):
        if line.strip():
            try:
                yield number, parse_json(line)
            except json.JSONDecodeError as error:
                yield number, error


def _rows_of_large_object(file: TextIO, expected: Collection[str]) -> Iterator[Any] | None:
    """Like `_unwrap`, but it never holds all the rows. None if the file is not one object around its rows."""
    try:
        outline = Stream(file).outline()
    except InputError:  # the usual way of reading says what is wrong, and where
        return None
    under = list_of_rows(outline, expected)
    if under is None and not holds_rows_by_id(outline, expected):
        return None
    file.seek(0)
    stream = Stream(file)
    if under is None:
        return (_with_id(name, stream.value()) for name in stream.members())
    for name in stream.members():
        if name == under:
            return stream.array()
        stream.sample()
    return None


def _unwrap(value: Any, expected: Collection[str]) -> list[Any]:
    """The rows of `{"data": [...]}` or of `{"7": {...}, "8": {...}}`; or else the object itself."""
    if not isinstance(value, dict):
        return [value]
    if (under := list_of_rows(value, expected)) is not None:
        return list(value[under])
    return [_with_id(*each) for each in value.items()] if holds_rows_by_id(value, expected) else [value]


def _matches(row: Any, expected: Collection[str]) -> int:
    return sum(column_key(name) in expected for name in row) if isinstance(row, dict) else -1


def list_of_rows(outer: dict[str, Any], expected: Collection[str]) -> str | None:
    lists = {
        name: _matches(rows[0], expected) for name, rows in outer.items() if isinstance(rows, list) and rows
    }
    best, own = max(lists.values(), default=-1), _matches(outer, expected)
    if not (best > own or best == own == 0):
        return None
    if len(rivals := [name for name in lists if lists[name] == best]) > 1:
        raise InputError(f"the rows could be under {' or '.join(map(repr, rivals))}; keep one list")
    return rivals[0]


def holds_rows_by_id(outer: dict[str, Any], expected: Collection[str]) -> bool:
    own = _matches(outer, expected)
    return bool(outer) and all(_matches(row, expected) >= own for row in outer.values())


def _with_id(key: str, row: Any) -> Any:
    return {"id": key} | row if isinstance(row, dict) and "id" not in map(column_key, row) else row


class Stream:
    """Decodes one value at a time, so that a long array or object is never in memory whole."""

    def __init__(self, file: TextIO) -> None:
        self._file, self._text, self._at, self._lines_before = file, "", 0, 0
        self._before = 0  # characters that are no longer in `_text`
        self.member_start = 0  # of the name that `members` gave last

    @property
    def position(self) -> int:
        """Of the next character that is not a space."""
        self.peek()
        return self._before + self._at

    def written(self) -> str:
        """The next value as the file has it."""
        start = self.position
        self.value()
        return self._text[start - self._before : self._at]

    def rows(self) -> Iterator[Any]:
        """Of a file that is one array."""
        yield from self.array()
        if self.peek():
            raise self._error("Text after the array", self._at)

    def array(self) -> Iterator[Any]:
        return (self.value() for _ in self.elements())

    def elements(self) -> Iterator[int]:
        """Where each element of an array starts. The caller reads it."""
        self._take("[")
        while not self._take("]"):
            yield self.position
            if not self._take(",") and self.peek() != "]":
                raise self._error("Expecting ',' or ']'", self._at)

    def members(self) -> Iterator[str]:
        """The names in an object. The caller reads each one's value."""
        if not self._take("{"):
            raise self._error("Expecting '{'", self._at)
        while not self._take("}"):
            self.member_start = self.position
            if not isinstance(name := self.value(), str) or not self._take(":"):
                raise self._error("Expecting a name and ':'", self._at)
            yield name
            if not self._take(",") and self.peek() != "}":
                raise self._error("Expecting ',' or '}'", self._at)

    def sample(self) -> Any:
        """The next value, and of an array only its first element."""
        if self.peek() != "[":
            return self.value()
        return [each for position, each in enumerate(self.array()) if not position]

    def outline(self) -> dict[str, Any]:
        """Samples of the first members of the file's one object. Empty if more follows that object."""
        found = {name: self.sample() for name in islice(self.members(), OUTLINED)}
        return found if len(found) == OUTLINED or not self.peek() else {}

    def objects(self, expected: Collection[str]) -> Iterator[Any]:
        while self.peek():
            yield from _unwrap(self.value(), expected)

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except RecursionError:
                raise self._error("Nested too deeply", self._at) from None
            except json.JSONDecodeError as error:
                failure = self._error(error.msg, error.pos)
                cut_short = error.pos > len(self._text) - 20 or error.msg.startswith("Unterminated")
                if not cut_short or not self._read():
                    raise failure from None
            else:
                # A number at the very end may go on in the part that is not read yet.
                if end < len(self._text) or not self._read():
                    self._at = min(end, len(self._text))
                    return value

    def peek(self) -> str:
        while True:
            if space := _SPACE.match(self._text, self._at):
                self._at = space.end()
            if self._at < len(self._text) or not self._read():
                return self._text[self._at : self._at + 1]

    def _take(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def _read(self) -> bool:
        kept = self._text[self._at :]
        if len(kept) > MAX_VALUE:
            raise InputError(f"one JSON value has over {MAX_VALUE:,} characters; save the rows as JSON Lines")
        more = self._file.read(max(1 << 20, len(kept)))
        self._lines_before += self._text.count("\n", 0, self._at)
        self._before += self._at
        self._text, self._at = kept + more, 0
        return bool(more)

    def _error(self, message: str, at: int) -> InputError:
        line = self._lines_before + self._text.count("\n", 0, at) + 1
        return InputError(f"line {line} is not valid JSON ({message})")
