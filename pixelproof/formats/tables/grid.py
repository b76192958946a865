"""What CSV and xlsx share: finding the header among title rows, and naming the cells below it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from pixelproof.formats.tables.rows import BadRow, Row, column_key, name_columns

HEAD_ROWS = 50  # the header is looked for among these


class Header(NamedTuple):
    matches: int  # how many of the expected columns it names
    width: int
    position: int


def find_header(head: Sequence[Sequence[str]], expected: Collection[str]) -> Header:
    """The first row that names the most expected columns, or else the first of the fullest."""
    best = Header(0, 0, 0)
    for position, cells in enumerate(head):
        keys = [column_key(cell[:200]) for cell in cells if cell.strip()]
        found = Header(len(set(keys).intersection(expected)), len(keys), position)
        # A header that leaves a column unnamed is nearly as full as its rows; a title is not.
        margin = 0 if best.width <= 1 else 1
        if found[:2] > (best.matches, best.width + margin):
            best = found
    return best


def rows_below(
    header: Header, grid: Iterable[list[str] | str], expected: Collection[str]
) -> Iterator[Row | BadRow]:
    """`grid` gives each row's cells, or the reason why they cannot be read."""
    typed: list[str] = []
    names: dict[str, str] = {}
    unnamed: list[str] = []
    plain_width = -1  # of a row whose cells are all named
    for number, cells in enumerate(islice(grid, header.position, None), header.position + 1):
        if isinstance(cells, str):
            yield BadRow(number, cells)
        elif len(cells) == plain_width:  # nearly every row, so it is kept short
            if cells != typed and "".join(cells).strip():
                yield Row(number, dict(zip(names, cells)), names)  # noqa: B905
        elif number == header.position + 1:
            typed, names = cells, name_columns(cells, expected)
            unnamed = [key for key, name in zip(names, typed, strict=True) if not name.strip()]
            plain_width = -1 if unnamed else len(names)
        elif any(cell.strip() for cell in cells[len(names) :]):
            yield BadRow(
                number,
                f"it has {len(cells)} cells and the header has {len(names)}; "
                "put quotes around text that holds the separator",
            )
        elif cells != typed and any(cell.strip() for cell in cells):
            values = dict(zip(names, cells + [""] * (len(names) - len(cells)), strict=False))
            for key in unnamed:
                if not values[key].strip():
                    del values[key]
            yield Row(number, values, names)
