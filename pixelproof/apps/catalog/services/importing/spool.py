"""A list on disk, so that an import's memory does not grow with its size."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, Any

from django.conf import settings

_BATCH_ROWS, _BATCH_BYTES = 200, 4_000_000


class Spool:
    """Append everything first, then iterate."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._count, self._batches = file, 0, 0
        self._held: list[Any] = []
        self._held_bytes = 0

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        for _ in range(self._batches):
            yield from pickle.load(self._file)
        yield from self._held

    def append(self, value: object, *, size: int = 0) -> None:
        """`size` is the value's in bytes, where that may be large."""
        self._held.append(value)
        self._count += 1
        self._held_bytes += size
        if len(self._held) == _BATCH_ROWS or self._held_bytes > _BATCH_BYTES:
            pickle.dump(self._held, self._file)
            self._held, self._held_bytes, self._batches = [], 0, self._batches + 1


@contextmanager
def open_spool() -> Iterator[Spool]:
    # The file has no name, so even a killed import leaves none. The system's own folder may lie in memory.
    with TemporaryFile(dir=settings.HOME) as file:
        yield Spool(file)
