"""Folders kept in the store as zips, which is how an adapter reaches another machine."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.exceptions import SuspiciousFileOperation

from pixelproof.errors import InputError
from pixelproof.infrastructure.scratch import scratch_folder
from pixelproof.infrastructure.storage import store

STORED = "stored:"  # before an evaluator's adapter, where it is a name in the store and not a folder


def store_folder(*, folder: Path, name: str) -> None:
    with scratch_folder() as scratch:
        with zipfile.ZipFile(scratch / "packed", "w") as archive:  # weights do not compress
            for path in sorted(folder.iterdir()):
                archive.write(path, path.name)
        store.move_in(name, scratch / "packed")


def fetch_folder(*, name: str, into: Path) -> None:
    try:
        with store.local_copy(name) as path, zipfile.ZipFile(path) as archive:
            archive.extractall(into)
    except (FileNotFoundError, zipfile.BadZipFile, SuspiciousFileOperation):
        raise InputError(f"{name} is missing from the store, or damaged.") from None


@contextmanager
def adapter_folder(adapter: str) -> Iterator[str]:
    if not adapter.startswith(STORED):
        yield adapter
        return
    with scratch_folder() as folder:
        fetch_folder(name=adapter.removeprefix(STORED), into=folder)
        yield str(folder)
