"""A release as it is stored: a zip without the image folder's images, since its Parquet file holds them too."""

import io
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from pixelproof.formats.release.folder import CHECKSUMS
from pixelproof.formats.writing import zips

_PARQUET = "data.parquet"


def pack(folder: Path, target: Path, progress: Callable[[int, int], None]) -> None:
    """It takes those images out of the folder."""
    for images in list(folder.glob("imagefolder/images*")):
        shutil.rmtree(images)
    zips.pack(folder, target, progress)


def files(stored: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    """Every file of the release, by name. Earlier versions stored them all."""
    with stored, ZipFile(stored) as archive:
        held = archive.namelist()
        for name in held:
            with archive.open(name) as file:
                yield name, file
        listed = {line.partition("  ")[2] for line in archive.read(CHECKSUMS).decode().splitlines()}
        if not (missing := {name.rpartition("/")[2]: name for name in listed.difference(held)}):
            return
        from pixelproof.formats.writing import arrow  # noqa: PLC0415

        for name, data in arrow.embedded_images(zips.in_place(stored, archive.getinfo(_PARQUET))):
            if name in missing:
                yield missing.pop(name), io.BytesIO(data)
            if not missing:
                return
