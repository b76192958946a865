"""A stretch of a larger file, read as a file of its own."""

import io
from collections.abc import Callable
from typing import Any


class Slice(io.RawIOBase):
    """`read_at` takes a count and an offset in the larger file, as `os.pread` does."""

    def __init__(self, read_at: Callable[[int, int], bytes], start: int, size: int) -> None:
        self._read_at, self._start, self._size, self._at = read_at, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._at = max(0, offset + (0, self._at, self._size)[whence])
        return self._at

    def readinto(self, buffer: Any) -> int:
        wanted = max(0, min(len(buffer), self._size - self._at))
        data = self._read_at(wanted, self._start + self._at)
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)
