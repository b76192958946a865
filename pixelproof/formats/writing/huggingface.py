"""The two formats that the `datasets` library loads: an image folder, and Parquet with the images inside."""

import io
import json
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pixelproof.formats.records import Entry, Terms
from pixelproof.formats.writing.rows import flat_row, write_image, write_lines

_LINES, _TABLE = "metadata.jsonl", "metadata.parquet"
_GUESSED_FROM = 10 << 20  # `datasets` takes the types of JSON Lines from this many bytes
_MOST_FILES = 10_000  # that the Hub takes in one folder


def write_imagefolder(entries: Iterable[Entry], terms: Terms, folder: Path) -> None:
    """The metadata is JSON Lines where `datasets` will guess its types rightly, and Parquet elsewhere."""
    from pixelproof.formats.writing import arrow  # noqa: PLC0415

    lines = folder / _LINES
    places: dict[str, str] = {}

    def paths(entry: Entry) -> Iterator[str]:
        for image in entry.images:
            if image.name not in places:
                number = len(places) // _MOST_FILES + 1
                places[image.name] = write_image(
                    image, folder, "images" if number == 1 else f"images-{number}"
                )
            yield places[image.name]

    write_lines(lines, (_named(list(paths(e))) | flat_row(e.record, terms) for e in entries))
    size, has_images = lines.stat().st_size, bool(places)
    if size > _GUESSED_FROM or (size and (not has_images or arrow.looks_like_dates(lines))):
        with lines.open("rb") as file:
            rows = ((json.loads(line), len(line)) for line in file)
            arrow.write_rows(folder / _TABLE, rows, image_column="file_name")
        lines.unlink()


def read_metadata(folder: Path | zipfile.Path) -> Iterator[dict[str, Any]]:
    """The rows of an image folder, in whichever form they were written."""
    from pixelproof.formats.writing import arrow  # noqa: PLC0415

    if (folder / _LINES).exists():
        with (folder / _LINES).open("rb") as file:
            yield from map(json.loads, file)
    else:
        yield from arrow.read_rows(io.BytesIO((folder / _TABLE).read_bytes()))


def write_parquet(entries: Iterable[Entry], terms: Terms, folder: Path) -> None:
    from pixelproof.formats.writing import arrow  # noqa: PLC0415

    rows = (_embedded(entry, terms) for entry in entries)
    arrow.write_rows(folder / "data.parquet", rows, image_column="image")


def _named(paths: list[str]) -> dict[str, Any]:
    """`datasets` loads these two as `image` and `more_images`."""
    return {"file_name": paths[0] if paths else None, "more_images_file_names": paths[1:]}


def _embedded(entry: Entry, terms: Terms) -> tuple[dict[str, Any], int]:
    """A row with its images, and their size."""
    cells = [{"bytes": image.read(), "path": image.name} for image in entry.images]
    images = {"image": cells[0] if cells else None, "more_images": cells[1:]}
    return images | flat_row(entry.record, terms), sum(len(cell["bytes"]) for cell in cells)
