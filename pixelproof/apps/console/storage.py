"""File storage for one machine or a shared folder."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class AtomicFileStorage(FileSystemStorage):
    """Writes a file whole or not at all: files are named by their content, so a torn one would be trusted."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_overwrite=True, **options)

    def add(self, name: str, data: bytes) -> bool:
        """Writes a file unless it is there, and says whether it did. The name must be ours, never a user's.

        `save` spends several times as long on checking the name as on writing a small file.
        """
        path = f"{self.location}/{name}"
        if missing := not os.access(path, os.F_OK):
            _write_whole(path, [data])
        return missing

    def _save(self, name: str, content: "File[bytes]") -> str:
        _write_whole(self.path(name), content.chunks())
        return name


def _write_whole(path: str, chunks: Iterable[bytes]) -> None:
    draft, flags = f"{path}.{os.urandom(8).hex()}.part", os.O_WRONLY | os.O_CREAT | os.O_EXCL
    try:
        descriptor = os.open(draft, flags, 0o600)
    except FileNotFoundError:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(draft, flags, 0o600)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.writelines(chunks)
        os.replace(draft, path)  # noqa: PTH105 (a Path costs more than the call)
    except BaseException:
        Path(draft).unlink(missing_ok=True)
        raise
