"""Finds the cells of a CSV or TSV file where they are written, and edits them."""

import re
from collections import deque
from collections.abc import Callable, Collection, Iterator
from typing import TextIO

from pixelproof.formats.editing.edits import (
    Edits,
    InexpressibleError,
    Refusals,
    RowEdits,
    Splice,
    by_first_step,
    is_dropped,
    new_columns,
    spliced,
)
from pixelproof.formats.editing.json_values import edited_text
from pixelproof.formats.tables import as_text, column_key
from pixelproof.formats.tables.delimited import Layout, layout_of, records
from pixelproof.formats.tables.rows import name_columns


def delimited_splices(
    opened: Callable[[], TextIO], expected: Collection[str], edits: Edits, refused: Refusals
) -> Iterator[Splice]:
    """`opened` gives the file's text anew, with its line ends as they are."""
    layout, start = layout_of(opened(), expected), 0
    columns: list[str] = []
    added: dict[str, str] = {}
    for number, (cells, written) in enumerate(_as_written(opened(), layout), 1):
        own = edits.get(number, {})
        if number == layout.header.position + 1:
            added = new_columns(columns := list(name_columns(cells, expected)), edits)
            columns += added
            own = {(name,): name for name in added.values()}
        if is_dropped(own):
            yield Splice(start, start + len(written))
        elif own or (added and cells):
            try:
                padded = _padded(written, layout, len(columns) - len(cells))
                yield Splice(start, start + len(written), _edited(padded, cells, layout, columns, own))
            except InexpressibleError as error:
                refused[number] = str(error)
        start += len(written)


def _as_written(file: TextIO, layout: Layout) -> Iterator[tuple[list[str], str]]:
    """Each row's cells as the reader finds them, with its text. A row that cannot be read has no cells."""
    waiting: deque[str] = deque()

    def lines() -> Iterator[str]:
        for line in file:
            waiting.append(line)
            yield line.rstrip("\r\n") + "\n"

    for cells in records(lines(), layout):
        taken = len(waiting)
        if taken > 1 and isinstance(cells, list):  # the reader may have looked ahead for a closing quote
            taken = 1 + sum(cell.count("\n") for cell in cells)
        yield cells if isinstance(cells, list) else [], "".join(waiting.popleft() for _ in range(taken))


def _padded(written: str, layout: Layout, lacking: int) -> str:
    row = written.rstrip("\r\n")
    return row + (layout.separator + " " * layout.padded) * lacking + written[len(row) :]


def _edited(written: str, cells: list[str], layout: Layout, columns: list[str], edits: RowEdits) -> str:
    spans, splices = _spans(written, layout), []
    for column, inner in by_first_step(edits).items():
        position = columns.index(column_key(str(column)))
        if position >= len(spans):
            raise InexpressibleError("the quotes in its row leave its cells unclear")
        start, end = spans[position]
        text = as_text(inner[()]) if () in inner else edited_text("".join(cells[position:][:1]), inner)
        splices.append(Splice(start, end, _cell(text, written[start:end], layout.separator)))
    return spliced(written, splices)


def _spans(written: str, layout: Layout) -> list[tuple[int, int]]:
    ends = re.escape(layout.separator) + r"\r\n"
    cell = re.compile(" *" * layout.padded + rf'("(?:[^"]++|"")*+"(?![^{ends}])|[^{ends}]*)')
    spans, at = [], 0
    while found := cell.match(written, at):
        spans.append(found.span(1))
        if not written.startswith(layout.separator, found.end()):
            break
        at = found.end() + 1
    return spans


def _cell(text: str, old: str, separator: str) -> str:
    """In quotes if the old cell was, or if it must be. In a TSV, a quote within the text needs none."""
    marks = {separator, "\r", "\n", '"' if separator != "\t" else "\t"}
    if not (old[:1] == old[-1:] == '"' or text.startswith('"') or marks.intersection(text)):
        return text
    quoted = '"' + text.replace('"', '""') + '"'
    return quoted.replace("\n", "\r\n") if "\r\n" in old else quoted
