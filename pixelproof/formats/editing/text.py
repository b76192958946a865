"""Edits a table of text. Every byte outside an edit is copied from the old file."""

import codecs
import io
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, NamedTuple, TextIO

from pixelproof.formats.editing.edits import Edits, Refusals, RowEdits, Splice

_BLOCK = 1 << 20
_MARKS = {
    "utf-8": ("utf-8",),
    "utf-8-sig": ("utf-8",),
    "utf-16": ("utf-16-le", "utf-16-be"),
    "utf-32": ("utf-32-le", "utf-32-be"),
}
Splicer = Callable[[Callable[[], TextIO], Collection[str], Edits, Refusals], Iterator[Splice]]


class ByteSplice(NamedTuple):
    start: int
    end: int
    data: bytes


def byte_splices(
    path: Path, encoding: str, expected: Collection[str], edits: Edits, splicer: Splicer, refused: Refusals
) -> list[ByteSplice]:
    codec, at = _without_mark(path, encoding)
    refused |= {number: why for number, row in edits.items() if (why := _unwritable(row, codec))}
    edits = {number: row for number, row in edits.items() if number not in refused}
    with ExitStack() as stack:
        mark = at

        def opened() -> TextIO:
            file = stack.enter_context(_After(path, mark))
            return stack.enter_context(io.TextIOWrapper(io.BufferedReader(file), codec, newline=""))

        text, read, found = opened(), 0, []
        for splice in splicer(opened, expected, edits, refused):
            start = at + _size(text, splice.start - read, codec)
            at, read = start + _size(text, splice.end - splice.start, codec), splice.end
            found.append(ByteSplice(start, at, splice.text.encode(codec)))
    return found


def write_spliced(old: Path, new: Path, splices: list[ByteSplice]) -> None:
    with old.open("rb") as source, new.open("wb") as target:
        for start, end, data in splices:
            _copy(source, target, start - source.tell())
            target.write(data)
            source.seek(end)
        shutil.copyfileobj(source, target)


class _After(io.FileIO):
    """A file without its byte order mark, also when a reader goes back to its start."""

    def __init__(self, path: Path, mark: int) -> None:
        super().__init__(path)
        self._mark = mark
        self.seek(0)

    def seek(self, offset: int, whence: int = 0, /) -> int:
        return super().seek(offset + self._mark * (whence == 0), whence) - self._mark

    def tell(self) -> int:
        return super().tell() - self._mark


def _without_mark(path: Path, encoding: str) -> tuple[str, int]:
    """A codec that neither reads nor writes a byte order mark, and the length of the file's own."""
    with path.open("rb") as file:
        start = file.read(4)
    for codec in (plain := _MARKS.get(codecs.lookup(encoding).name, ())):
        if start.startswith(mark := "\ufeff".encode(codec)):
            return codec, len(mark)
    return next(iter(plain), encoding), 0


def _unwritable(edits: RowEdits, codec: str) -> str:
    try:
        for value in edits.values():
            for each in value if isinstance(value, list) else [value]:
                str(each).encode(codec)
    except UnicodeEncodeError as error:
        return f"the file's encoding, {codec}, has no {error.object[error.start]!r}"
    return ""


def _size(text: TextIO, characters: int, codec: str) -> int:
    """Of the next characters, in bytes."""
    return sum(
        len(text.read(min(_BLOCK, characters - done)).encode(codec)) for done in range(0, characters, _BLOCK)
    )


def _copy(source: BinaryIO, target: BinaryIO, size: int) -> None:
    for done in range(0, size, _BLOCK):
        target.write(source.read(min(_BLOCK, size - done)))
