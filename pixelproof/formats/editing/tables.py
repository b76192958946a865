"""Edits a table of any format that we read."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from pixelproof.formats.editing import patches
from pixelproof.formats.editing.delimited import delimited_splices
from pixelproof.formats.editing.edits import Edits, Refusals, is_dropped
from pixelproof.formats.editing.jsons import json_splices
from pixelproof.formats.editing.text import byte_splices, write_spliced
from pixelproof.formats.reading.arrays import ARRAYS
from pixelproof.formats.tables.reader import format_of


class Edited(NamedTuple):
    refused: Refusals
    patch: Iterable[bytes] | None  # None for a file that is not text


def edit_table(
    name: str, old: Path, new: Path, edits: Edits, *, encoding: str, expected: Collection[str]
) -> Edited:
    """Writes `new`, unless the file was one row and that is dropped. The patch is read from `old`."""
    refused: Refusals = {}
    kind = "arrays" if name.lower().endswith(ARRAYS) else format_of(old, encoding)
    if kind in ("json", "delimited"):
        splicer = json_splices if kind == "json" else delimited_splices
        write_spliced(old, new, splices := byte_splices(old, encoding, expected, edits, splicer, refused))
        if new.stat().st_size > len("\ufeff\r\n".encode()):
            return Edited(refused, patches.changed_file(name, old, splices))
    elif kind != "arrays" or not is_dropped(edits[1]):
        _edit_binary(kind, old, new, expected, edits, refused)
        return Edited(refused, None)
    new.unlink(missing_ok=True)
    return Edited(refused, [patches.removed_file(name, old.read_bytes())])


def _edit_binary(
    kind: str, old: Path, new: Path, expected: Collection[str], edits: Edits, refused: Refusals
) -> None:
    from pixelproof.formats.editing import packed, parquet  # noqa: PLC0415 (slow to load, and seldom needed)

    if kind == "parquet":
        parquet.edit_parquet(old, new, edits, refused)
    elif kind == "xlsx":
        packed.edit_workbook(old, new, expected, edits, refused)
    else:
        packed.edit_arrays(old, new, edits, refused)
