"""What the writers share: a record as a row, and its image as a file."""

import json
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from pixelproof.formats.records import Entry, Record, Terms

_RECORD_COLUMNS = tuple(field.name for field in fields(Record))
COLUMNS = (*_RECORD_COLUMNS, *(field.name for field in fields(Terms)))


def full_row(record: Record, terms: Terms) -> dict[str, Any]:
    """The terms stand in every row, so that they outlive copying, filtering and joining."""
    return {name: getattr(record, name) for name in _RECORD_COLUMNS} | vars(terms)


def sparse_row(record: Record, terms: Terms) -> dict[str, Any]:
    """Without the fields that are not known."""
    return {name: value for name, value in full_row(record, terms).items() if value not in (None, "", {})}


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


def image_name(entry: Entry) -> str:
    """By its hash: an id may give the answer away, and need not be a safe name for a file."""
    return f"{entry.record.image_sha256}.{entry.extension}"


def write_image(entry: Entry, root: Path, folder: str = "images") -> str:
    """Returns the file's path from `root`."""
    name = f"{folder}/{image_name(entry)}"
    if not (path := root / name).exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(entry.image)
    return name
