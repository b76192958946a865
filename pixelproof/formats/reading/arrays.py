"""NumPy's .npz files, each read as one row. Nothing is ever unpickled."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pixelproof.errors import InputError
from pixelproof.formats.images import MAX_BYTES
from pixelproof.formats.reading.sources import Source
from pixelproof.formats.tables import column_key
from pixelproof.formats.tables.rows import Number

ARRAYS = ".npz"
UNREADABLE = "unreadable"  # the column that says why a file gave no others
_SMALL = 1024  # bytes; a larger array is read only if a recipe draws it


@dataclass(frozen=True)
class LargeArray:
    file: bytes
    member: str

    def load(self) -> NDArray[Any]:
        with _opened(self.file) as archive:
            return _load(archive, self.member)


def read_arrays(source: Source, name: str) -> dict[str, object]:
    """The file's arrays as cells. One that holds Python objects is left out."""
    cells: dict[str, object] = {}
    try:
        data = source.read(name) or b""
        with _opened(data) as archive:
            for member in archive.infolist():
                column = column_key(member.filename.removesuffix(".npy"))
                if member.file_size > _SMALL:
                    cells[column] = LargeArray(data, member.filename)
                else:
                    with suppress(ValueError):
                        cells[column] = _cell(_load(archive, member.filename).tolist())
    except InputError as error:
        return {UNREADABLE: str(error)}
    return cells


@contextmanager
def _opened(data: bytes) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, RuntimeError, MemoryError) as error:
        raise InputError(f"it is not a readable file of plain arrays ({error})") from None


def _load(archive: zipfile.ZipFile, member: str) -> NDArray[Any]:
    if archive.getinfo(member).file_size > MAX_BYTES:
        raise InputError(f"an array has over {MAX_BYTES // 1_000_000} MB")
    with archive.open(member) as file:
        return np.lib.format.read_array(file, allow_pickle=False)


def _cell(value: object) -> object:
    if isinstance(value, list):
        return [_cell(each) for each in value]
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, bool):
        return value
    return Number(value) if isinstance(value, int | float) else str(value)
