"""The backup file: a Zstandard tar of manifest.json, then tables/TABLE/N.json, then files/NAME.

People keep these for years, so every later release must still read each FORMAT.
"""

import io
import json
import os
import sys
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from pixelproof.errors import InputError
from pixelproof.infrastructure.scratch import scratch_folder

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FORMAT = 1
MANIFEST, TABLES, FILES = "manifest.json", "tables", "files"
_BLOCK = 1 << 20


@dataclass(frozen=True)
class Manifest:
    format: int
    version: str  # of the release that made it
    created_at: str
    migrations: list[str]  # the schema, as "app.name"
    columns: dict[str, list[str]]  # by table, in the order of each row's values
    rows: dict[str, int]

    @property
    def images(self) -> int:
        return self.rows.get("catalog_storedimage", 0)


@dataclass(frozen=True)
class Member:
    section: str  # TABLES or FILES
    name: str
    content: IO[bytes]


class Writer:
    def __init__(self, tar: tarfile.TarFile) -> None:
        self._tar = tar

    def add(self, name: str, content: IO[bytes], size: int) -> None:
        header = tarfile.TarInfo(name)
        header.size, header.mode = size, 0o600
        self._tar.addfile(header, content)
        _forget_headers(self._tar)

    def add_json(self, name: str, value: object) -> None:
        data = json.dumps(value, separators=(",", ":")).encode()
        self.add(name, io.BytesIO(data), len(data))


@contextmanager
def writing(path: Path) -> Iterator[Writer]:
    """The file appears whole or not at all, and only its owner may read it."""
    with scratch_folder(path.parent) as folder:
        (draft := folder / "backup").touch(mode=0o600)
        with draft.open("wb") as file:
            with (
                zstd.ZstdFile(file, "w", options={zstd.CompressionParameter.checksum_flag: 1}) as packed,
                tarfile.TarFile(fileobj=packed, mode="w", encoding="utf-8") as tar,
            ):
                yield Writer(tar)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


@contextmanager
def reading(path: Path) -> Iterator[tuple[Manifest, Iterator[Member]]]:
    """The checksum covers the whole file, so damage may show only once the last member has been taken."""
    with path.open("rb") as file, zstd.ZstdFile(file) as packed:
        try:
            tar = tarfile.TarFile(fileobj=packed, encoding="utf-8")
            manifest = _manifest(tar, path)
        except (zstd.ZstdError, tarfile.TarError, EOFError, ValueError, TypeError, KeyError):
            raise InputError(f"{path.name} is not a PixelProof backup, or its start is damaged.") from None
        try:
            yield manifest, _members(tar, packed)
        except (zstd.ZstdError, tarfile.TarError, EOFError) as error:
            raise damaged(path, error) from None


def damaged(path: Path, cause: object) -> InputError:
    return InputError(f"{path.name} is damaged or incomplete ({cause}). Nothing was changed.")


def too_new(path: Path, version: str) -> InputError:
    return InputError(f"{path.name} was made by a newer PixelProof ({version}). Upgrade, then restore it.")


def _manifest(tar: tarfile.TarFile, path: Path) -> Manifest:
    first = tar.next()
    if not first or first.name != MANIFEST:
        raise KeyError(MANIFEST)
    stated = json.load(_content(tar, first))
    if stated["format"] > FORMAT:
        raise too_new(path, stated["version"])
    return Manifest(**stated)


def _members(tar: tarfile.TarFile, packed: Any) -> Iterator[Member]:
    while header := tar.next():
        section, _, name = header.name.partition("/")
        if section not in (TABLES, FILES) or {"", ".", ".."} & set(name.split("/")) or "\0" in name:
            raise tarfile.ReadError(f"it holds {header.name!r}")
        yield Member(section, name, _content(tar, header))
        _forget_headers(tar)
    while packed.read(_BLOCK):  # on to the checksum
        pass


def _content(tar: tarfile.TarFile, header: tarfile.TarInfo) -> IO[bytes]:
    if not header.isfile() or not (content := tar.extractfile(header)):
        raise tarfile.ReadError(f"{header.name!r} is not a plain file")
    return content


def _forget_headers(tar: Any) -> None:
    """tarfile keeps every one, which for a large image store is hundreds of megabytes."""
    tar.members.clear()
