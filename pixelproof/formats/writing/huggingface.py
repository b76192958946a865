"""The two formats that the `datasets` library loads: an image folder, and Parquet with the images inside."""

import json
from collections.abc import Iterable
from pathlib import Path

from pixelproof.formats.records import Entry, Terms
from pixelproof.formats.writing.rows import flat_row, image_name, write_image, write_lines

_GUESSED_FROM = 10 << 20  # `datasets` takes the types of JSON Lines from this many bytes


def write_imagefolder(entries: Iterable[Entry], terms: Terms, folder: Path) -> None:
    """The metadata is JSON Lines where `datasets` will guess its types rightly, and Parquet elsewhere."""
    from pixelproof.formats.writing import arrow  # noqa: PLC0415

    lines = folder / "metadata.jsonl"
    write_lines(lines, ({"file_name": write_image(e, folder)} | flat_row(e.record, terms) for e in entries))
    size = lines.stat().st_size
    if size > _GUESSED_FROM or (size and arrow.looks_like_dates(lines)):
        with lines.open("rb") as file:
            rows = ((json.loads(line), len(line)) for line in file)
            arrow.write_rows(folder / "metadata.parquet", rows, image_column="file_name")
        lines.unlink()


def write_parquet(entries: Iterable[Entry], terms: Terms, folder: Path) -> None:
    from pixelproof.formats.writing import arrow  # noqa: PLC0415

    rows = (
        ({"image": {"bytes": e.image, "path": image_name(e)}} | flat_row(e.record, terms), len(e.image))
        for e in entries
    )
    arrow.write_rows(folder / "data.parquet", rows, image_column="image")
