"""Excel workbooks. A cell is read as the spreadsheet shows it."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from itertools import islice
from typing import Any

from pixelproof.errors import InputError
from pixelproof.formats.tables.files import TableFile
from pixelproof.formats.tables.grid import HEAD_ROWS, Header, find_header, rows_below
from pixelproof.formats.tables.rows import BadRow, Number, Row

MAX_UNPACKED = 1 << 30
_FIXED = re.compile(r"(0+)(?:\.(0+))?(%?)")  # number formats such as 000, 0.00 and 0%


def read_workbook(path: TableFile, expected: Collection[str]) -> Iterator[Row | BadRow]:
    with open_sheet(path, expected) as (sheet, header):
        yield from rows_below(header, cells_of(sheet), expected)


@contextmanager
def open_sheet(path: TableFile, expected: Collection[str]) -> Iterator[tuple[Any, Header]]:
    """The sheet that holds the table."""
    import openpyxl  # noqa: PLC0415 (slow to load, and seldom needed)

    try:
        with path.open("rb") as file:
            if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED:
                raise InputError(f"the workbook unpacks to over {MAX_UNPACKED >> 30} GB")
            with warnings.catch_warnings(action="ignore"):
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            headers = [find_header(list(islice(cells_of(sheet), HEAD_ROWS)), expected) for sheet in sheets]
            best = max(headers, key=lambda header: header[:2])
            rivals = [sheet for sheet, header in zip(sheets, headers, strict=True) if header[:2] == best[:2]]
            if best.matches and len(rivals) > 1:
                titles = " and ".join(repr(sheet.title) for sheet in rivals)
                raise InputError(f"the sheets {titles} have the same columns; keep one, or join them")
            yield rivals[0], best
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, SyntaxError, OSError) as error:
        raise InputError(f"it is not a readable xlsx workbook ({error})") from None


def cells_of(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some writers state a wrong size
    for cells in sheet.iter_rows():
        yield [_shown(cell) for cell in cells]


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return re.sub(r"(?:_x000D_|\r)\n?", "\n", value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat()
    if not isinstance(value, int | float):
        return str(value)
    if fixed := _FIXED.fullmatch(cell.number_format or ""):
        whole, decimals, percent = fixed.groups("")
        number = value * 100 if percent else value
        digits = f"{abs(number):0{len(whole) + len(decimals) + bool(decimals)}.{len(decimals)}f}"
        if abs(float(digits) - abs(number)) < 1e-9:  # a format that rounds would lose what was typed
            return "-" * (number < 0) + digits + percent
    return Number(value if isinstance(value, int) else f"{value:.15g}")
