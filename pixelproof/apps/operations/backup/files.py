"""The stored files, which may lie in a folder or on S3."""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.core.files import File

from pixelproof.apps.catalog.models import StoredImage
from pixelproof.apps.catalog.services.images import file_name
from pixelproof.apps.operations.backup.archive import Manifest
from pixelproof.apps.releases.models import Release
from pixelproof.infrastructure.scratch import scratch_folder
from pixelproof.infrastructure.storage import store

# Made again on demand, on their way in or out, or telling one store from another.
_PASSING = ("thumbnails", "transfers", "uploads", "identity")
_IN_MEMORY = 16 << 20


def lasting_names() -> Iterator[str]:
    return (name for name, _ in store.walk() if name.partition("/")[0] not in _PASSING)


def needed_names(manifest: Manifest) -> set[str]:
    """The images and the releases that rows name. These columns are the same in every version's schema."""
    names: set[str] = set()
    if manifest.images:
        for hashes in StoredImage.objects.values_list("sha256", "shown_sha256").iterator():
            names.update(map(file_name, hashes))
    if manifest.rows.get(Release._meta.db_table):
        names.update(each.file_name for each in Release.objects.only("sha256"))
    return names


@contextmanager
def all_or_none() -> Iterator[Callable[[str, IO[bytes]], None]]:
    """Gives `put(name, content)`. If the block fails, the storage is put back as it was."""
    added: list[str] = []
    replaced: list[str] = []

    def put(name: str, content: IO[bytes]) -> None:
        with SpooledTemporaryFile(_IN_MEMORY, dir=str(aside)) as new:  # a storage may read it twice
            shutil.copyfileobj(content, new)
            if not store.exists(name):
                added.append(name)
            else:
                with store.open(name) as old:
                    if _digest(old) == _digest(new):
                        return
                    with Path(aside, str(len(replaced))).open("wb") as kept:
                        shutil.copyfileobj(old, kept)
                replaced.append(name)
            _save(name, new)

    with scratch_folder() as aside:
        try:
            yield put
        except BaseException:
            for name in added:
                with suppress(OSError):  # the first error is the one to report
                    store.delete(name)
            for number, name in enumerate(replaced):
                with Path(aside, str(number)).open("rb") as kept:
                    _save(name, kept)
            raise


def _save(name: str, content: IO[bytes]) -> None:
    """Both of our storages overwrite, where Django's default would pick another name."""
    content.seek(0)
    store.save(name, File(content))


def _digest(file: Any) -> bytes:
    digest = hashlib.sha256()
    file.seek(0)
    while block := file.read(1 << 20):
        digest.update(block)
    file.seek(0)
    return digest.digest()
