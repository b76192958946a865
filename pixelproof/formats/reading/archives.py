"""A zip as a source. Images are read in place; only tables are unpacked."""

import io
import lzma
import os
import posixpath
import re
import shutil
import stat
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import BinaryIO, Literal
from zipfile import BadZipFile, ZipFile, ZipInfo

from pixelproof.errors import InputError
from pixelproof.formats.images import MAX_BYTES
from pixelproof.formats.reading.problems import quoted
from pixelproof.formats.reading.sources import (
    LEAVES,
    MAX_FILES,
    TOO_BIG,
    Folder,
    OneTable,
    Source,
    is_listed,
)
from pixelproof.formats.slices import Slice
from pixelproof.formats.tables.files import TableFile

MAX_UNPACKED = 200_000_000_000
MAX_RATIO = 200  # of the unpacked size to the packed, once the former passes _SMALL
_SMALL = 100_000_000
_BROKEN = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, UnicodeError, OSError)
_OUTSIDE = re.compile(r"^/|^[A-Za-z]:|(?:^|/)\.\.(?:/|$)")


@contextmanager
def open_source(path: Path, *, scratch: Path | None = None) -> Iterator[Source]:
    """A folder, a zip or one table. A zip's tables are unpacked under `scratch`."""
    if path.is_dir():
        yield Folder(path)
    elif not path.is_file():
        raise InputError(f"There is no file or folder at {path}.")
    elif path.suffix.lower() != ".zip":
        yield OneTable(path)
    else:
        try:
            file = ZipFile(path)
        except _BROKEN as error:
            raise InputError(f"{path.name} is not a readable zip ({error}).") from None
        with file, ExitStack() as stack:
            yield _Archive(file, path, stack, scratch)


@dataclass(frozen=True)
class _Unpacked:
    """A table within the one file that holds all of a zip's. That file has no name, so a kill leaves nothing."""

    name: str
    descriptor: int
    start: int
    size: int

    def open(self, mode: Literal["rb"]) -> BinaryIO:
        return io.BufferedReader(Slice(partial(os.pread, self.descriptor), self.start, self.size), 1 << 16)


class _Archive(Source):
    def __init__(self, file: ZipFile, path: Path, stack: ExitStack, scratch: Path | None) -> None:
        self.name, self._file, self._stack, self._scratch = path.stem, file, stack, scratch
        self._tables = stack.enter_context(TemporaryFile(dir=scratch))  # noqa: SIM115 (the stack closes it)
        self._unpacked: dict[str, _Unpacked] = {}
        self._members: dict[str, ZipInfo] = {}
        if len(file.filelist) > MAX_FILES:
            raise InputError(f"{path.name} holds over {MAX_FILES:,} files.")
        size = sum(member.file_size for member in file.filelist)
        if size > MAX_UNPACKED or size > max(_SMALL, MAX_RATIO * path.stat().st_size):
            raise InputError(
                f"{path.name} would unpack to {size // 1_000_000:,} MB. The limits are "
                f"{MAX_UNPACKED // 10**9} GB, and {MAX_RATIO} times the zip's own size."
            )
        for member in file.filelist:
            name = _name(member)
            if refusal := self._refusal(name, member):
                raise InputError(f"{path.name} is refused: its entry {quoted(name)} {refusal}.")
            if not name.endswith("/"):
                self._members[posixpath.normpath(name)] = member

    def files(self, suffixes: tuple[str, ...]) -> list[str]:
        return [name for name in self._members if is_listed(name, suffixes)]

    def table(self, name: str) -> TableFile:
        if name not in self._unpacked:
            start = self._tables.tell()
            try:
                with self._file.open(self._members[name]) as packed:
                    shutil.copyfileobj(packed, self._tables)
                self._tables.flush()
            except _BROKEN as error:
                raise InputError(f"it cannot be unpacked ({error})") from None
            size = self._tables.tell() - start
            self._unpacked[name] = _Unpacked(posixpath.basename(name), self._tables.fileno(), start, size)
        return self._unpacked[name]

    def path(self, name: str) -> Path:
        folder = self._stack.enter_context(TemporaryDirectory(dir=self._scratch))
        target = Path(folder, f"table{posixpath.splitext(name)[1]}")
        with self.table(name).open("rb") as table, target.open("wb") as file:
            shutil.copyfileobj(table, file)
        return target

    def read(self, name: str) -> bytes | None:
        if _OUTSIDE.search(name):
            raise InputError(LEAVES)
        if not (member := self._members.get(unicodedata.normalize("NFC", name))):
            return None
        if member.file_size > MAX_BYTES:
            raise InputError(TOO_BIG)
        try:
            with self._file.open(member) as packed:
                return packed.read(member.file_size + 1)  # no more, whatever size the entry claims
        except _BROKEN as error:
            raise InputError(f"it cannot be unpacked ({error})") from None

    def _refusal(self, name: str, member: ZipInfo) -> str:
        if _OUTSIDE.search(name):
            return "leads out of the folder"
        if stat.S_ISLNK(member.external_attr >> 16):
            return "is a link"
        if member.flag_bits & 0x1:
            return "is encrypted"
        return "is there twice" if posixpath.normpath(name) in self._members else ""


def _name(member: ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & 0x800:  # macOS writes UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name.replace("\\", "/"))
