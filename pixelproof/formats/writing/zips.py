"""Packs files as a zip."""

import io
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo


def pack(folder: Path, target: Path, progress: Callable[[int, int], None]) -> None:
    """In a fixed order and without dates, so that the zip too has the same bytes each time."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    with ZipFile(target, "w") as archive:
        for done, path in enumerate(files, 1):
            progress(done, len(files))
            member = _member(path.relative_to(folder).as_posix())
            member.file_size = path.stat().st_size
            with path.open("rb") as file, archive.open(member, "w") as packed:
                shutil.copyfileobj(file, packed)


def streamed(files: Iterable[tuple[str, IO[bytes]]]) -> Iterator[bytes]:
    """A zip, a piece at a time."""
    with ZipFile(sink := _Sink(), "w") as archive:
        for name, file in files:
            with archive.open(_member(name), "w", force_zip64=True) as packed:
                while block := file.read(1 << 20):
                    packed.write(block)
                    yield sink.taken()
    yield sink.taken()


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
