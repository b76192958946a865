"""What the writers share: a record as a row, and its images as files."""

import json
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from pixelproof.formats.records import Entry, ImageFile, Record, Terms

_RECORD_COLUMNS = tuple(
    field.name for field in fields(Record) if field.name not in ("id", "image_hashes", "columns")
)
COLUMNS = (
    "id",
    "image_sha256",
    "more_image_sha256",
    *_RECORD_COLUMNS,
    *(field.name for field in fields(Terms)),
)
LIST_COLUMNS = ("options", "more_image_sha256", "accepted_answers", "added_answers")
_ALWAYS = ("options", "answer", "accepted_answers", "unit", "precision", "tolerance")


def first_hash(record: Record) -> str:
    """Empty where there is no image."""
    return "".join(record.image_hashes[:1])


def full_row(record: Record, terms: Terms) -> dict[str, Any]:
    """The terms stand in every row, so that they outlive copying, filtering and joining."""
    row = {"id": record.id, "image_sha256": first_hash(record), "more_image_sha256": record.image_hashes[1:]}
    return (
        row | {name: getattr(record, name) for name in _RECORD_COLUMNS} | vars(terms) | dict(record.columns)
    )


def sparse_row(record: Record, terms: Terms) -> dict[str, Any]:
    """Without the optional fields that are empty."""
    return {
        name: value
        for name, value in full_row(record, terms).items()
        if value not in (None, "", {}, ()) or name in _ALWAYS or name in record.columns
    }


def flat_row(record: Record, terms: Terms) -> dict[str, Any]:
    """With one type per column, as Arrow needs: what is nested becomes JSON text."""
    nested = {"scene": record.scene, "extra": record.extra or None}
    return full_row(record, terms) | {name: "" if v is None else to_json(v) for name, v in nested.items()}


def to_json(value: object) -> str:
    # Escaped, because some readers of JSON Lines take these three for line ends.
    text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    return text.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def write_lines(path: Path, rows: Iterable[object]) -> None:
    with path.open("wb") as file:
        file.writelines(f"{to_json(row)}\n".encode() for row in rows)


def write_images(entry: Entry, root: Path, folder: str = "images") -> list[str]:
    return [write_image(image, root, folder) for image in entry.images]


def write_image(image: ImageFile, root: Path, folder: str) -> str:
    """Returns the file's path from `root`."""
    name = f"{folder}/{image.name}"
    if not (path := root / name).exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(image.read())
    return name
