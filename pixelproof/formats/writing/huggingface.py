"""The two formats that the `datasets` library loads: an image folder, and Parquet with the images inside."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pixelproof.formats.records import Entry, Terms
from pixelproof.formats.writing.rows import flat_row, write_images, write_lines

_GUESSED_FROM = 10 << 20  # `datasets` takes the types of JSON Lines from this many bytes


def write_imagefolder(entries: Iterable[Entry], terms: Terms, folder: Path) -> None:
    """The metadata is JSON Lines where `datasets` will guess its types rightly, and Parquet elsewhere."""
    from pixelproof.formats.writing import arrow  # noqa: PLC0415

    lines = folder / "metadata.jsonl"
    write_lines(lines, (_named(write_images(e, folder)) | flat_row(e.record, terms) for e in entries))
    size, has_images = lines.stat().st_size, (folder / "images").exists()
    if size > _GUESSED_FROM or (size and (not has_images or arrow.looks_like_dates(lines))):
        with lines.open("rb") as file:
            rows = ((json.loads(line), len(line)) for line in file)
            arrow.write_rows(folder / "metadata.parquet", rows, image_column="file_name")
        lines.unlink()


def write_parquet(entries: Iterable[Entry], terms: Terms, folder: Path) -> None:
    from pixelproof.formats.writing import arrow  # noqa: PLC0415

    rows = (
        (_embedded(e) | flat_row(e.record, terms), sum(len(image.data) for image in e.images))
        for e in entries
    )
    arrow.write_rows(folder / "data.parquet", rows, image_column="image")


def _named(paths: list[str]) -> dict[str, Any]:
    """`datasets` loads these two as `image` and `more_images`."""
    return {"file_name": paths[0] if paths else None, "more_images_file_names": paths[1:]}


def _embedded(entry: Entry) -> dict[str, Any]:
    cells = [{"bytes": image.data, "path": image.name} for image in entry.images]
    return {"image": cells[0] if cells else None, "more_images": cells[1:]}
