"""Packs a folder as a zip."""

import shutil
from collections.abc import Callable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo


def pack(folder: Path, target: Path, progress: Callable[[int, int], None]) -> None:
    """In a fixed order and without dates, so that the zip too has the same bytes each time."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    with ZipFile(target, "w") as archive:
        for done, path in enumerate(files, 1):
            progress(done, len(files))
            member = ZipInfo(path.relative_to(folder).as_posix())
            compressed = path.parent.name.startswith("images") or path.suffix == ".parquet"
            member.compress_type = ZIP_STORED if compressed else ZIP_DEFLATED
            member.external_attr, member.file_size = 0o100644 << 16, path.stat().st_size
            with path.open("rb") as file, archive.open(member, "w") as packed:
                shutil.copyfileobj(file, packed)
