"""JSON Lines, and JSON that holds its rows in an array or by id."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any, TextIO

from pixelproof.errors import InputError
from pixelproof.formats.tables.rows import BadRow, Number, Row, column_key, name_columns

MAX_VALUE = 200_000_000  # characters in one row, or in an object around all the rows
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
    typed: list[str] = []
    names: dict[str, str] = {}
    for number, value in _values(file, expected):
        if isinstance(value, json.JSONDecodeError):
            yield BadRow(number, f"it is not valid JSON ({value.msg}, column {value.colno})")
        elif not isinstance(value, dict | None):
            yield BadRow(number, "it is not a JSON object")
        elif value and any(value.values()):  # a Number is text, so 0 counts
            if list(value) != typed:
                typed, names = list(value), name_columns(value, expected)
            yield Row(number, dict(zip(names, value.values(), strict=True)), names)


def _values(file: TextIO, expected: Collection[str]) -> Iterator[tuple[int, Any]]:
    is_array = file.read(4096).lstrip().startswith("[")
    file.seek(0)
    if is_array:
        return enumerate(_Stream(file).array(), 1)
    head = list(islice(filter(str.strip, iter(lambda: file.readline(MAX_VALUE), "")), 3))
    file.seek(0)
    if len(head) > 1 and any(line.startswith("{") and line.rstrip().endswith("}") for line in head):
        return _lines(file)
    stream = _Stream(file)
    return enumerate(stream.objects(expected), 1)


def _lines(file: TextIO) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(file, 1):
        if line.strip():
            try:
                yield number, parse_json(line)
            except json.JSONDecodeError as error:
                yield number, error


def _unwrap(value: Any, expected: Collection[str]) -> list[Any]:
    """The rows of `{"data": [...]}` or of `{"7": {...}, "8": {...}}`; or else the object itself."""

    def matches(row: Any) -> int:
        return sum(column_key(name) in expected for name in row) if isinstance(row, dict) else -1

    if not isinstance(value, dict) or not value:
        return [value]
    lists = {name: rows for name, rows in value.items() if isinstance(rows, list) and rows}
    best = max((matches(rows[0]) for rows in lists.values()), default=-1)
    if best > matches(value) or best == matches(value) == 0:
        rivals = [name for name, rows in lists.items() if matches(rows[0]) == best]
        if len(rivals) > 1:
            raise InputError(f"the rows could be under {' or '.join(map(repr, rivals))}; keep one list")
        return lists[rivals[0]]
    if all(matches(row) >= matches(value) for row in value.values()):
        return [row if "id" in map(column_key, row) else {"id": key} | row for key, row in value.items()]
    return [value]


class _Stream:
    """Decodes one value at a time, so that a long array is never in memory whole."""

    def __init__(self, file: TextIO) -> None:
        self._file, self._text, self._at, self._lines_before = file, "", 0, 0

    def array(self) -> Iterator[Any]:
        self._take("[")
        while not self._take("]"):
            yield self._value()
            if not self._take(",") and self._peek() != "]":
                raise self._error("Expecting ',' or ']'", self._at)
        if self._peek():
            raise self._error("Text after the array", self._at)

    def objects(self, expected: Collection[str]) -> Iterator[Any]:
        while self._peek():
            yield from _unwrap(self._value(), expected)

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, self._at = _DECODER.raw_decode(self._text, self._at)
            except RecursionError:
                raise self._error("Nested too deeply", self._at) from None
            except json.JSONDecodeError as error:
                failure = self._error(error.msg, error.pos)
                cut_short = error.pos > len(self._text) - 20 or error.msg.startswith("Unterminated")
                if not cut_short or not self._read():
                    raise failure from None
            else:
                return value

    def _peek(self) -> str:
        while True:
            if space := _SPACE.match(self._text, self._at):
                self._at = space.end()
            if self._at < len(self._text) or not self._read():
                return self._text[self._at : self._at + 1]

    def _take(self, character: str) -> bool:
        found = self._peek() == character
        self._at += found
        return found

    def _read(self) -> bool:
        kept = self._text[self._at :]
        if len(kept) > MAX_VALUE:
            raise InputError(f"one JSON value has over {MAX_VALUE:,} characters; save the rows as JSON Lines")
        more = self._file.read(max(1 << 20, len(kept)))
        self._lines_before += self._text.count("\n", 0, self._at)
        self._text, self._at = kept + more, 0
        return bool(more)

    def _error(self, message: str, at: int) -> InputError:
        line = self._lines_before + self._text.count("\n", 0, at) + 1
        return InputError(f"line {line} is not valid JSON ({message})")
