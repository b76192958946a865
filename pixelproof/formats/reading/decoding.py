"""Decodes an import's images on several cores, a few rows ahead of the row that is being read."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from pixelproof.errors import InputError
from pixelproof.formats.images import Picture, read_picture

_Row = TypeVar("_Row")
_THREADS = min(4, os.cpu_count() or 1)
_ROWS_AHEAD = 4 * _THREADS
_WORTH_A_THREAD = 8000  # bytes; handing a smaller file over costs more than decoding it


class Decoder(ThreadPoolExecutor):
    """Pillow and hashlib let other threads run. Each file is decoded once, however many rows have it."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        """`known` holds the hashes of files that need no decoding, as if an earlier row had taken them."""
        super().__init__(_THREADS)
        self._results: dict[str, Callable[[], Picture] | None] = dict.fromkeys(known)  # None once taken
        self._faults: dict[str, str] = {}

    def begin(self, sha256: str, data: bytes) -> None:
        if sha256 not in self._results:
            decode = partial(read_picture, data)
            self._results[sha256] = self.submit(decode).result if len(data) > _WORTH_A_THREAD else decode

    def take(self, sha256: str) -> Picture | None:
        """None where an earlier row took it. A broken file raises InputError for every row."""
        result, self._results[sha256] = self._results[sha256], None
        try:
            if result:
                return result()
        except InputError as error:
            self._faults[sha256] = str(error)
        if sha256 in self._faults:
            raise InputError(self._faults[sha256])
        return None


def finished(begun: Iterable[Callable[[], _Row]]) -> Iterator[_Row]:
    """In order. Where the table breaks off, the rows before that place still come."""
    waiting: deque[Callable[[], _Row]] = deque()
    try:
        for finish in begun:
            waiting.append(finish)
            if len(waiting) > _ROWS_AHEAD:
                yield waiting.popleft()()
    except InputError:
        yield from (finish() for finish in waiting)
        raise
    yield from (finish() for finish in waiting)
