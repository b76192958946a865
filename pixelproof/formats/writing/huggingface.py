"""The two formats that the `datasets` library loads: an image folder, and Parquet with the images inside."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pixelproof.formats.records import Entry, Terms
from pixelproof.formats.writing.rows import flat_row, write_image, write_lines

_GUESSED_FROM = 10 << 20  # `datasets` takes the types of JSON Lines from this many bytes
_MOST_FILES = 10_000  # that the Hub takes in one folder


def write_imagefolder(entries: Iterable[Entry], terms: Terms, folder: Path) -> None:
    """The metadata is JSON Lines where `datasets` will guess its types rightly, and Parquet elsewhere."""
    from pixelproof.formats.writing import arrow  # noqa: PLC0415

    lines = folder / "metadata.jsonl"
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
