"""Room on this machine's disk for work in progress. Other machines see only the store."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings

_ABANDONED_SECONDS = 48 * 3600


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """In the data folder, as the system's temporary one is often held in memory."""
    root = Path(settings.HOME, "work")
    root.mkdir(exist_ok=True)
    for left in root.iterdir():  # by a process that was killed
        with suppress(FileNotFoundError):
            if left.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                shutil.rmtree(left, ignore_errors=True)
    with TemporaryDirectory(dir=root, ignore_cleanup_errors=True) as folder:
        yield Path(folder)
