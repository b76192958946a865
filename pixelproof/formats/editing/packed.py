"""Edits the tables that are zips: Excel's workbooks and NumPy's arrays. Their other members are copied."""

import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from copy import copy
from itertools import islice
from pathlib import Path
from xml.sax.saxutils import escape
from zipfile import ZipFile

import numpy as np
from openpyxl.utils import column_index_from_string, get_column_letter

from pixelproof.formats.editing.edits import (
    Edits,
    InexpressibleError,
    Refusals,
    RowEdits,
    by_first_step,
    is_dropped,
    new_columns,
)
from pixelproof.formats.editing.json_values import edited_text
from pixelproof.formats.tables import as_json, as_text, column_key, read_table
from pixelproof.formats.tables.rows import Number, name_columns
from pixelproof.formats.tables.workbook import cells_of, open_sheet

_ROW = re.compile(rb"<((?:\w+:)?)row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.DOTALL)
_CELL = re.compile(rb"<((?:\w+:)?)c\b([^>]*?)(?:/>|>.*?</\1c>)", re.DOTALL)
_PLACE = re.compile(rb"""(\sr=["'])([A-Z]*)([0-9]+)""")
_TAG_WITH_PLACE = re.compile(rb"""(<(?:\w+:)?(?:row|c)\b[^>]*?\sr=["'][A-Z]*)[0-9]+""")
_STYLE = re.compile(rb"""\ss=["'][0-9]+["']""")
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s>/]")
# These name rows by their numbers, so the rows must stay where they are.
_ANCHORED = re.compile(rb"<(?:\w+:)?(?:f|mergeCell|hyperlink|drawing|legacyDrawing|tablePart)[\s>/]")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def edit_arrays(old: Path, new: Path, edits: Edits, refused: Refusals) -> None:
    """The file is one row."""
    with ZipFile(old) as archive:
        members = {column_key(name.removesuffix(".npy")): name for name in archive.namelist()}
        replaced = {}
        for (column, *_), value in edits[1].items():
            try:
                name = members[column_key(str(column))]
                was = np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
                array = np.array(as_json(value), str if was.dtype.kind == "U" else was.dtype)
            except (KeyError, ValueError, OverflowError):
                refused[1] = f"its file has no array {column!r} that could hold it"
                continue
            np.save(file := io.BytesIO(), array)
            replaced[name] = [file.getvalue()]
        _repack(archive, new, replaced)


def edit_workbook(old: Path, new: Path, expected: Collection[str], edits: Edits, refused: Refusals) -> None:
    """In the sheet's XML, since a library that saves a workbook anew loses its charts and computed values."""
    with open_sheet(old, expected) as (sheet, header):
        member = sheet._worksheet_path
        names = name_columns(next(islice(cells_of(sheet), header.position, None)), expected)
    added = new_columns(names, edits)
    columns = {key: position for position, key in enumerate([*names, *added], 1)}
    texts = {**_as_whole_cells(old, expected, edits, refused)}
    if added:
        texts[header.position + 1] = {(name,): name for name in added.values()}
    with ZipFile(old) as archive:
        _repack(archive, new, {member: _sheet(archive.read(member), columns, texts, refused)})


def _as_whole_cells(old: Path, expected: Collection[str], edits: Edits, refused: Refusals) -> Edits:
    """An edit within a cell that holds JSON becomes one of the whole cell."""
    nested = {number for number, row in edits.items() if any(len(steps) > 1 for steps in row)}
    whole = {number: row for number, row in edits.items() if number not in nested}
    for row in read_table(old, optional=expected, on_bad_row=lambda number, why: None) if nested else ():
        if row.number in nested:
            try:
                whole[row.number] = {
                    (column,): inner[()] if () in inner else edited_text(row.text(str(column)), inner)
                    for column, inner in by_first_step(edits[row.number]).items()
                }
            except InexpressibleError as error:
                refused[row.number] = str(error)
    return whole


def _sheet(xml: bytes, columns: Mapping[str, int], edits: Edits, refused: Refusals) -> Iterator[bytes]:
    moves_up = not _ANCHORED.search(xml)  # or else a dropped row is left empty
    at = number = dropped = 0
    for row in _ROW.finditer(xml):
        number = int(place[3]) if (place := _PLACE.search(row[2])) else number + 1
        yield xml[at : row.start()]
        at, written, own = row.end(), row[0], edits.get(number, {})
        if is_dropped(own):
            dropped += moves_up
            continue
        try:
            written = _row(row, number, columns, own) if own else written
        except InexpressibleError as error:
            refused[number] = str(error)
        yield _moved(written, number - dropped) if dropped else written
    yield xml[at:]


def _moved(row: bytes, to: int) -> bytes:
    return _TAG_WITH_PLACE.sub(lambda tag: b"%s%d" % (tag[1], to), row)


def _row(row: re.Match[bytes], number: int, columns: Mapping[str, int], edits: RowEdits) -> bytes:
    cells, position, prefix = {}, 0, row[1]
    for cell in _CELL.finditer(row[3] or b""):
        place = _PLACE.search(cell[2])
        position = column_index_from_string(place[2].decode()) if place else position + 1
        cells[position] = cell[0]
    for (column,), value in edits.items():
        position = columns[column_key(str(column))]
        place_name = f"{get_column_letter(position)}{number}"
        cells[position] = _cell(value, cells.get(position, b""), place_name, prefix.decode())
    return b"<%srow%s>%s</%srow>" % (prefix, row[2], b"".join(cells[n] for n in sorted(cells)), prefix)


def _cell(value: object, old: bytes, place: str, prefix: str) -> bytes:
    tag, text = old.partition(b">")[0], as_text(value)
    if _FORMULA.search(old):
        raise InexpressibleError("its cell holds a formula")
    if _NOT_XML.search(text):
        raise InexpressibleError("a workbook cannot hold a control character")
    if b't="b"' in tag and text.lower() in ("true", "false"):
        kind, content = "b", f"<{prefix}v>{int(text.lower() == 'true')}</{prefix}v>"
    elif isinstance(value, Number):
        kind, content = "n", f"<{prefix}v>{text}</{prefix}v>"
    else:
        kind = "inlineStr"
        content = f'<{prefix}is><{prefix}t xml:space="preserve">{escape(text)}</{prefix}t></{prefix}is>'
    style = found[0].decode() if (found := _STYLE.search(tag)) else ""
    return f'<{prefix}c r="{place}"{style} t="{kind}">{content}</{prefix}c>'.encode()


def _repack(archive: ZipFile, new: Path, replaced: Mapping[str, Iterable[bytes]]) -> None:
    with ZipFile(new, "w") as packed:
        for member in archive.infolist():
            pieces = replaced.get(member.filename) or [archive.read(member)]
            with packed.open(copy(member), "w") as file:
                file.writelines(pieces)
