"""Writes CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain, islice
from pathlib import Path

from pixelproof.errors import InputError

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_LONGEST_HEADER = 10_000
_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")


def _cell(value: object) -> object:
    if isinstance(value, str):
        risky = not value[:1].isalnum() and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
        return f"'{value}" if risky else value
    if value is True or value is False:
        return 1 if value else 0
    if isinstance(value, float):
        return round(value, 6)
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC).isoformat()[:19]}Z"
    return value


def as_typed(cell: str) -> str:
    """Without the quote that `csv_chunks` puts before a formula."""
    return cell[1:] if cell.startswith("'") and _cell(cell[1:]) == cell else cell


def csv_chunks(rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """UTF-8 with a byte-order mark, 0 and 1 for booleans, times in UTC, and formulas quoted into text."""
    yield "\ufeff".encode()
    remaining = iter(rows)
    while batch := list(islice(remaining, 500)):
        text = io.StringIO()
        csv.writer(text).writerows([[_cell(value) for value in row] for row in batch])
        yield text.getvalue().encode()


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """We choose the file's name and the user its folder, so it replaces only an earlier table of its own kind."""
    header = next(remaining := iter(rows))
    if path.is_file() and path.stat().st_size:
        with path.open(encoding="utf-8-sig", errors="replace") as earlier:
            names = next(csv.reader([earlier.readline(_LONGEST_HEADER)]), [])
        if names[1:3] != list(header[1:3]):  # the first column may be named after an option
            raise InputError(
                f"{path} is there already with other columns, and stays as it is. Choose another folder, or move it."
            )
    with path.open("wb") as file:
        file.writelines(csv_chunks(chain([header], remaining)))
