"""CSV and TSV, with any of the usual separators."""

import csv
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple, TextIO

from pixelproof.formats.tables.grid import HEAD_ROWS, Header, find_header, rows_below
from pixelproof.formats.tables.rows import BadRow, Row

MAX_CELL = 200_000_000  # characters; a cell may hold a whole image
_SEPARATORS = ",\t;|"


class Layout(NamedTuple):
    header: Header
    separator: str
    padded: bool  # a space follows each separator


def read_delimited(file: TextIO, expected: Collection[str]) -> Iterator[Row | BadRow]:
    layout = layout_of(file, expected)
    return rows_below(layout.header, records(file, layout), expected)


def layout_of(file: TextIO, expected: Collection[str]) -> Layout:
    csv.field_size_limit(max(MAX_CELL, csv.field_size_limit()))
    lines = [line[:20_000] for line in islice(file, HEAD_ROWS)]
    headers = {separator: _header(lines, separator, expected) for separator in _SEPARATORS}
    separator = max(headers, key=lambda each: (headers[each].matches, -headers[each].position))
    if not headers[separator].matches:
        separator = max(headers, key=lambda each: (headers[each].width > 1, -headers[each].position))
    padded = any(f"{separator} " in line for line in lines[headers[separator].position :][:1])
    file.seek(0)
    return Layout(headers[separator], separator, padded)


def _header(lines: list[str], separator: str, expected: Collection[str]) -> Header:
    return find_header(list(csv.reader(lines, delimiter=separator, skipinitialspace=True)), expected)


def records(file: Iterable[str], layout: Layout) -> Iterator[list[str] | str]:
    """Each row's cells, or the reason why they cannot be read."""
    _, separator, padded = layout
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in file:
            taken.append(line)
            yield line

    # Strictly, because otherwise a quote left open swallows the rows below it without a word.
    is_tsv = separator == "\t"
    reader = csv.reader(
        lines() if is_tsv else file, delimiter=separator, skipinitialspace=padded, strict=True
    )
    while True:
        taken.clear()
        try:
            for cells in reader:
                yield cells
                taken.clear()
            return
        except csv.Error as error:
            if is_tsv:  # many writers of TSV quote nothing, and a quote is then plain text
                yield from (line.removesuffix("\n").split("\t") for line in taken)
            elif "limit" in str(error):
                yield f"a cell has over {MAX_CELL:,} characters"
            else:
                yield 'a quoted cell does not end at a separator; close it, or write "" for a quote'
