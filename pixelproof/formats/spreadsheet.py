"""Writes CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value
    if isinstance(value, bool):
        return int(value)
    if isinstance(value, float):
        return round(value, 6)
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
    return value


def csv_chunks(rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """UTF-8 with a byte-order mark, 0 and 1 for booleans, times in UTC, and formulas quoted into text."""
    yield "\ufeff".encode()
    remaining = iter(rows)
    while batch := list(islice(remaining, 500)):
        text = io.StringIO()
        csv.writer(text).writerows(map(_cell, row) for row in batch)
        yield text.getvalue().encode()


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    with path.open("wb") as file:
        file.writelines(csv_chunks(rows))
