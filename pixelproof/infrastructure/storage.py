"""The store: the files that the web server and every worker share, in a folder or on S3."""

import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, cast

from django.core.files import File
from django.core.files.storage import FileSystemStorage, Storage, default_storage

_DRAFT = re.compile(r"\.[0-9a-f]{16}\.part$")


class Store(Storage, ABC):
    """Django's storage API, and what we add to it. Names must be ours, never a user's. Failures are OSError."""

    @abstractmethod
    def add(self, name: str, data: bytes) -> bool:
        """Writes a file unless it is there, and says whether it did."""

    @abstractmethod
    def read(self, name: str) -> bytes: ...

    @abstractmethod
    def walk(self, folder: str = "") -> Iterator[tuple[str, float]]:
        """The name of every file at any depth, with the time at which it was written."""

    @abstractmethod
    def local_copy(self, name: str) -> AbstractContextManager[Path]:
        """For readers that take a path. It has the file's own name, and must not be changed."""

    def move_in(self, name: str, path: Path) -> None:
        """Takes a file from a scratch folder. On the same disk, that copies nothing."""
        with path.open("rb") as file:
            self.save(name, File(file))
        path.unlink()

    def delete_folder(self, folder: str) -> None:
        for name, _ in list(self.walk(folder)):
            self.delete(name)


store = cast(Store, default_storage)


class AtomicFileStorage(Store, FileSystemStorage):
    """Writes a file whole or not at all: files are named by their content, so a torn one would be trusted."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_overwrite=True, **options)

    def add(self, name: str, data: bytes) -> bool:
        # `save` spends several times as long on checking the name as on writing a small file.
        path = f"{self.location}/{name}"
        if os.access(path, os.F_OK):
            return False
        if not _link_whole(path, data):
            _write_whole(path, [data])
        return True

    def move_in(self, name: str, path: Path) -> None:
        path.chmod(0o600)
        Path(target := self.path(name)).parent.mkdir(parents=True, exist_ok=True)
        with _drafting(target) as draft:
            shutil.move(path, draft)

    def read(self, name: str) -> bytes:
        with open(f"{self.location}/{name}", "rb", buffering=0) as file:  # noqa: PTH123 (as in `add`)
            return file.readall()

    def walk(self, folder: str = "") -> Iterator[tuple[str, float]]:
        try:
            entries = sorted(os.scandir(self.path(folder)), key=lambda entry: entry.name)
        except FileNotFoundError:
            return
        for entry in entries:
            name = f"{folder.rstrip('/')}/{entry.name}".lstrip("/")
            if entry.is_dir():
                yield from self.walk(name)
            elif not _DRAFT.search(name):
                with suppress(FileNotFoundError):  # removed meanwhile
                    yield name, entry.stat().st_mtime

    @contextmanager
    def local_copy(self, name: str) -> Iterator[Path]:
        yield Path(self.path(name)).resolve(strict=True)

    def delete_folder(self, folder: str) -> None:
        shutil.rmtree(self.path(folder), ignore_errors=True)

    def _save(self, name: str, content: "File[bytes]") -> str:
        _write_whole(self.path(name), content.chunks())
        return name


def _link_whole(path: str, data: bytes) -> bool:
    """Writes a file that has no name until it is whole, so that a kill leaves no draft. False where that fails.

    It needs Linux, and a file system that can do it.
    """
    folder = path.rpartition("/")[0]
    try:
        if not os.access(folder, os.F_OK):
            Path(folder).mkdir(parents=True, exist_ok=True)
        with open(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o600), "wb") as file:  # noqa: PTH123
            file.write(data)
            file.flush()
            # Only with a `dir_fd` does Python ask the system to follow the link.
            os.link(f"/proc/self/fd/{file.fileno()}", path, src_dir_fd=file.fileno())
    except (AttributeError, OSError):
        return False
    return True


def _write_whole(path: str, chunks: Iterable[bytes]) -> None:
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    with _drafting(path) as draft:
        try:
            descriptor = os.open(draft, flags, 0o600)
        except FileNotFoundError:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(draft, flags, 0o600)
        with os.fdopen(descriptor, "wb") as file:
            file.writelines(chunks)


@contextmanager
def _drafting(path: str) -> Iterator[str]:
    """Gives a name to write under. The file gets its real one once it is whole."""
    draft = f"{path}.{os.urandom(8).hex()}.part"
    try:
        yield draft
        os.replace(draft, path)  # noqa: PTH105 (a Path costs more than the call)
    except BaseException:
        Path(draft).unlink(missing_ok=True)
        raise
