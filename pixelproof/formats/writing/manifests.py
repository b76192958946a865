"""The two formats that are a JSON manifest beside the images: our own, and ActiveVision's."""

import re
from collections.abc import Iterable
from pathlib import Path

from pixelproof.formats.records import Entry, Record, Terms
from pixelproof.formats.writing.rows import sparse_row, to_json, write_images, write_lines


def write_jsonl(entries: Iterable[Entry], terms: Terms, folder: Path) -> None:
    rows = (
        {"id": e.record.id} | _paths(write_images(e, folder)) | sparse_row(e.record, terms) for e in entries
    )
    write_lines(folder / "manifest.jsonl", rows)


def write_activevision(entries: Iterable[Entry], terms: Terms, folder: Path) -> None:
    (folder / "data" / "annotations").mkdir(parents=True)
    with (folder / "data" / "manifest.json").open("wb") as file:
        file.write(b"[")
        for position, entry in enumerate(entries):
            record = entry.record
            row: dict[str, object] = {"id": record.id, "task": record.task, "category": record.profile}
            row |= _paths(write_images(entry, folder, "data/images")) | sparse_row(record, terms)
            row.pop("profile", None)
            file.write(f"{',' * bool(position)}\n{to_json(row)}".encode())
            _annotate(record, folder / "data" / "annotations")
        file.write(b"\n]\n")


def _paths(images: list[str]) -> dict[str, object]:
    return {"image": images[0] if images else None, "images": images}


def _annotate(record: Record, folder: Path) -> None:
    """The structure behind the answer: the annotation that came with the record, or else its scene."""
    annotation = record.extra.get("annotation")
    if not isinstance(annotation, dict):
        annotation = {} if record.scene is None else {"scene": record.scene}
    name = re.sub(r"[^A-Za-z0-9_-]", "_", record.task)
    with (folder / f"{name}.jsonl").open("ab") as file:
        file.write(f"{to_json({'id': record.id} | annotation | {'id': record.id})}\n".encode())
