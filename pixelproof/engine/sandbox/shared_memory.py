"""How pixels cross to and from a world's process, at a fraction of the cost of a pipe."""

import os
import sys
import tempfile
import weakref
from mmap import mmap
from pathlib import Path

from pixelproof.engine.picture import Picture
from pixelproof.engine.sandbox import libc

if sys.platform == "linux":
    import fcntl

# Linux's own numbers. A Python that was built for old systems, as conda-forge's is, has no names for them.
_MFD_CLOEXEC, _MFD_ALLOW_SEALING = 1, 2
_F_ADD_SEALS, _F_SEAL_SHRINK, _F_SEAL_GROW = 1033, 2, 4


class SharedMemory:
    """Memory that the engine shares with one process. Pixels are copied, so two processes share none."""

    def __init__(self, size: int, *, sealed: bool) -> None:
        self.path: str | None = None  # how a plain process finds it; a forked one is handed the descriptor
        if sealed:
            self.descriptor = libc.call("memfd_create", b"shared_memory", _MFD_CLOEXEC | _MFD_ALLOW_SEALING)
            os.ftruncate(self.descriptor, size)
            # If a world could shrink it, the engine would die of SIGBUS on reading it.
            fcntl.fcntl(self.descriptor, _F_ADD_SEALS, _F_SEAL_SHRINK | _F_SEAL_GROW)
        else:
            self.descriptor, self.path = tempfile.mkstemp(prefix="pixelproof-")
            os.ftruncate(self.descriptor, size)
        self._memory = mmap(self.descriptor, size)
        self._spare: list[bytearray] = []

    def write(self, picture: Picture) -> None:
        self._memory[: len(picture.rgb)] = picture.rgb

    def read(self, width: int, height: int) -> Picture:
        # Fresh memory costs several times as much as the copy, so a dropped picture's buffer is used again.
        buffer = self._spare.pop() if self._spare else bytearray()
        if len(buffer) != 3 * width * height:
            buffer = bytearray(3 * width * height)
        memoryview(buffer)[:] = memoryview(self._memory)[: len(buffer)]
        picture = Picture(width, height, buffer)
        weakref.finalize(picture, self._spare.append, buffer)
        return picture

    def close(self) -> None:
        self._memory.close()
        os.close(self.descriptor)
        if self.path:
            Path(self.path).unlink(missing_ok=True)
