"""Packs files as a zip."""

import io
import math
import struct
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

_BLOCK = 1 << 20
_HEADER = struct.Struct(
    "<26x2H"
)  # before each member; it ends with the lengths of the two fields that follow it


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


class InPlace(io.RawIOBase):
    """A member that is not compressed, read where it lies. `ZipFile` would read all that it seeks over."""

    def __init__(self, archive: IO[bytes], member: ZipInfo) -> None:
        archive.seek(member.header_offset)
        lengths: int = sum(_HEADER.unpack(archive.read(_HEADER.size)))
        self._archive, self._start, self._size = archive, archive.tell() + lengths, member.file_size
        self._at = 0

    def readable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._size)[whence]
        return self._at

    def read(self, size: int = -1) -> bytes:
        left = self._size - self._at
        self._archive.seek(self._start + self._at)
        data = self._archive.read(left if size < 0 else min(size, left))
        self._at += len(data)
        return data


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
