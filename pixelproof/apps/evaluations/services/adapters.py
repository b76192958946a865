"""Folders kept in file storage as zips, which is how an adapter reaches another machine."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage

from pixelproof.errors import InputError

STORED = "stored:"  # before an evaluator's adapter, where it is a name in file storage and not a folder


def store_folder(*, folder: Path, name: str) -> str:
    with tempfile.TemporaryFile(dir=folder.parent) as file:
        with zipfile.ZipFile(file, "w") as archive:  # weights do not compress
            for path in sorted(folder.iterdir()):
                archive.write(path, path.name)
        file.seek(0)
        return default_storage.save(name, File(file))


def fetch_folder(*, name: str, into: Path) -> None:
    try:
        with default_storage.open(name) as file, zipfile.ZipFile(file) as archive:
            archive.extractall(into)
    except (FileNotFoundError, zipfile.BadZipFile):
        shutil.rmtree(into, ignore_errors=True)
        raise InputError(f"{name} is missing from the file storage, or damaged.") from None


@contextmanager
def adapter_folder(adapter: str) -> Iterator[str]:
    if not adapter.startswith(STORED):
        yield adapter
        return
    with tempfile.TemporaryDirectory(prefix="pixelproof-adapter-") as folder:
        fetch_folder(name=adapter.removeprefix(STORED), into=Path(folder))
        yield folder
