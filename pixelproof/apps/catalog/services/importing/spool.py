"""A list on disk, so that an import's memory does not grow with its size."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, Any

from django.conf import settings


class Spool:
    """Append everything first, then iterate."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._count = file, 0

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))

    def append(self, value: object) -> None:
        pickle.dump(value, self._file)
        self._count += 1


@contextmanager
def open_spool() -> Iterator[Spool]:
    # The file has no name, so even a killed import leaves none. The system's own folder may lie in memory.
    with TemporaryFile(dir=settings.HOME) as file:
        yield Spool(file)
