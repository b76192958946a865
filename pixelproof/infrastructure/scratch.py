"""Room on this machine's disk for work in progress. Other machines see only the store."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout


@contextmanager
def scratch_folder(root: Path | None = None) -> Iterator[Path]:
    """By default in the data folder, as the system's temporary one is often held in memory.

    Each folder is locked for as long as its process lives, so the next call can remove those of killed ones.
    """
    if root is None:
        (root := Path(settings.HOME, "work")).mkdir(exist_ok=True)
    for left in root.glob(".pixelproof-*.part"):
        with suppress(Timeout, PermissionError), _owning(left):
            pass
    with _owning(folder := root / f".pixelproof-{secrets.token_hex(8)}.part"):
        folder.mkdir(mode=0o700)
        yield folder


@contextmanager
def _owning(folder: Path) -> Iterator[None]:
    """Locks the folder's name, and removes the folder at the end."""
    with FileLock(lock := folder.with_suffix(".lock"), timeout=0, thread_local=False):
        try:
            yield
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):
                lock.unlink()
