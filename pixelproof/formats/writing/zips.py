"""Packs files as a zip."""

import io
import math
import struct
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from pixelproof.formats.slices import Slice

_BLOCK = 1 << 20
# It stands before each member, and ends with the lengths of the two fields that follow it.
_HEADER = struct.Struct("<26x2H")


def pack(folder: Path, target: Path, progress: Callable[[int, int], None]) -> None:
    """In a fixed order and without dates, so that the zip too has the same bytes each time."""
    sizes = {path: path.stat().st_size for path in sorted(folder.rglob("*")) if path.is_file()}
    done, total = 0, sum(math.ceil(size / _BLOCK) for size in sizes.values())
    with ZipFile(target, "w") as archive:
        for path, size in sizes.items():
            member = _member(path.relative_to(folder).as_posix())
            member.file_size = size
            with path.open("rb") as file, archive.open(member, "w") as packed:
                while block := file.read(_BLOCK):
                    packed.write(block)
                    progress(done := done + 1, total)


def streamed(files: Iterable[tuple[str, IO[bytes]]]) -> Iterator[bytes]:
    """A zip, a piece at a time."""
    with ZipFile(sink := _Sink(), "w") as archive:
        for name, file in files:
            with archive.open(_member(name), "w", force_zip64=True) as packed:
                while block := file.read(_BLOCK):
                    packed.write(block)
                    yield sink.taken()
    yield sink.taken()


def in_place(archive: IO[bytes], member: ZipInfo) -> Slice:
    """A member that is not compressed, read where it lies. `ZipFile` would read all that it seeks over."""

    def read_at(count: int, offset: int) -> bytes:
        archive.seek(offset)
        return archive.read(count)

    lengths: int = sum(_HEADER.unpack(read_at(_HEADER.size, member.header_offset)))
    return Slice(read_at, member.header_offset + _HEADER.size + lengths, member.file_size)


class _Sink(io.RawIOBase):
    """It cannot seek, so a zip never goes back to what has been sent."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: Any) -> int:
        self._pieces.append(bytes(data))
        return len(data)

    def taken(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def _member(name: str) -> ZipInfo:
    member, path = ZipInfo(name), PurePosixPath(name)
    compressed = path.parent.name.startswith("images") or path.suffix == ".parquet"
    member.compress_type, member.external_attr = ZIP_STORED if compressed else ZIP_DEFLATED, 0o100644 << 16
    return member
