"""Tells a table's format from its content, and words its errors."""

from collections.abc import Callable, Collection, Iterator
from itertools import chain, islice
from typing import Literal

from pixelproof.errors import InputError
from pixelproof.formats.tables.delimited import read_delimited
from pixelproof.formats.tables.encoding import check_encoding, encoding_of, open_text
from pixelproof.formats.tables.files import TableFile
from pixelproof.formats.tables.jsons import read_json
from pixelproof.formats.tables.parquet import read_parquet
from pixelproof.formats.tables.rows import BadRow, Row, column_key
from pixelproof.formats.tables.workbook import read_workbook

SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson", ".parquet")
_LOOKAHEAD = 200
_PARQUET, _WORKBOOK = b"PAR1", b"PK\x03\x04"
_NOT_TABLES = {
    b"\xd0\xcf\x11\xe0": "it is an old or encrypted Excel file; save it as xlsx or CSV",
    b"\x1f\x8b": "it is compressed with gzip; unpack it first",
    b"\x89PNG": "it is an image, not a table",
    b"\xff\xd8\xff": "it is an image, not a table",
    b"%PDF": "it is a PDF, not a table",
}


class TableError(InputError):
    def __init__(self, path: TableFile, cause: str) -> None:
        super().__init__(f"{path.name}: {cause}")
        self.cause = cause


def read_table(
    path: TableFile,
    *,
    required: Collection[str] = (),
    optional: Collection[str] = (),
    on_bad_row: Callable[[int, str], None] | None = None,
    encoding: str = "",
) -> Iterator[Row]:
    """Streams the rows that are not empty. The names of the columns that you expect help to find the header.

    A row that cannot be read is an InputError, or is passed to `on_bad_row` as its number and a message.
    Without an `encoding`, a text file must be in Unicode.
    """
    try:
        expected = {column_key(name) for name in (*required, *optional)}
        rows = _readable(_rows(path, expected, encoding), on_bad_row)
        # JSON may leave an empty cell out, so one row does not tell which columns there are.
        head: list[Row] = []
        names: dict[str, str] = {}
        for row in islice(rows, _LOOKAHEAD):
            head.append(row)
            names.update(row.names)
            if all(column_key(name) in names for name in required):
                break
        if head and (missing := [name for name in required if column_key(name) not in names]):
            found = ", ".join(name[:40] for name in list(names.values())[:30])
            raise InputError(f"it has no column {' or '.join(map(repr, missing))}; its columns are: {found}")
        yield from chain(head, rows)
    except InputError as error:
        raise TableError(path, str(error)) from None
    except OSError as error:
        raise TableError(path, f"it cannot be read ({error.strerror})") from None


def _readable(rows: Iterator[Row | BadRow], on_bad_row: Callable[[int, str], None] | None) -> Iterator[Row]:
    for row in rows:
        if isinstance(row, Row):
            yield row
        elif on_bad_row:
            on_bad_row(row.number, row.message)
        else:
            raise InputError(f"row {row.number}: {row.message}")


def table_encoding(path: TableFile, encoding: str = "") -> str:
    """The encoding that `read_table` will use. Empty for Parquet and xlsx."""
    try:
        if _start(path) in (_PARQUET, _WORKBOOK):
            return ""
        return check_encoding(encoding) if encoding else encoding_of(path)
    except InputError as error:
        raise TableError(path, str(error)) from None
    except OSError as error:
        raise TableError(path, f"it cannot be read ({error.strerror})") from None


def _start(path: TableFile) -> bytes:
    with path.open("rb") as binary:
        start = binary.read(4)
    for magic, message in _NOT_TABLES.items():
        if start.startswith(magic):
            raise InputError(message)
    return start


def format_of(path: TableFile, encoding: str) -> Literal["parquet", "xlsx", "json", "delimited"]:
    if (start := _start(path)) in (_PARQUET, _WORKBOOK):
        return "parquet" if start == _PARQUET else "xlsx"
    with open_text(path, encoding) as file:
        opening = "".join(file.read(4096).split())
    is_json = opening.startswith(('{"', "[{")) or path.name.lower().endswith((".json", ".jsonl"))
    return "json" if is_json else "delimited"


def _rows(path: TableFile, expected: Collection[str], encoding: str) -> Iterator[Row | BadRow]:
    if (kind := format_of(path, encoding)) == "parquet":
        yield from read_parquet(path, expected)
    elif kind == "xlsx":
        yield from read_workbook(path, expected)
    else:
        with open_text(path, encoding) as file:
            yield from (read_json if kind == "json" else read_delimited)(file, expected)
