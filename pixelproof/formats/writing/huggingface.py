"""The two formats that the `datasets` library loads: an image folder, and Parquet with the images inside."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.json
import pyarrow.parquet

from pixelproof.formats.records import Entry, Terms
from pixelproof.formats.writing.rows import COLUMNS, flat_row, image_name, write_image, write_lines

_TYPES = {
    "options": pyarrow.list_(pyarrow.string()),
    "difficulty": pyarrow.int64(),
    "seed": pyarrow.int64(),
    "not_for_training": pyarrow.bool_(),
}
_FIELDS = [(name, _TYPES.get(name, pyarrow.string())) for name in COLUMNS]
_IMAGE = pyarrow.struct([("bytes", pyarrow.binary()), ("path", pyarrow.string())])
_GUESSED_FROM = 10 << 20  # `datasets` takes the types of JSON Lines from this many bytes
_GROUP_BYTES = 16 << 20


def write_imagefolder(entries: Iterable[Entry], terms: Terms, folder: Path) -> None:
    """The metadata is JSON Lines where `datasets` will guess its types rightly, and Parquet elsewhere."""
    lines = folder / "metadata.jsonl"
    write_lines(lines, ({"file_name": write_image(e, folder)} | flat_row(e.record, terms) for e in entries))
    size = lines.stat().st_size
    if size > _GUESSED_FROM or (size and _looks_like_dates(lines)):
        with lines.open("rb") as file:
            rows = ((json.loads(line), len(line)) for line in file)
            _write(folder / "metadata.parquet", pyarrow.schema([("file_name", "string"), *_FIELDS]), rows)
        lines.unlink()


def write_parquet(entries: Iterable[Entry], terms: Terms, folder: Path) -> None:
    marked = json.dumps({"info": {"features": {"image": {"_type": "Image"}}}})
    schema = pyarrow.schema([("image", _IMAGE), *_FIELDS], metadata={"huggingface": marked})
    rows = (
        ({"image": {"bytes": e.image, "path": image_name(e)}} | flat_row(e.record, terms), len(e.image))
        for e in entries
    )
    _write(folder / "data.parquet", schema, rows)


def _looks_like_dates(lines: Path) -> bool:
    options = pyarrow.json.ReadOptions(block_size=_GUESSED_FROM)
    return any("timestamp" in str(kind) for kind in pyarrow.json.read_json(lines, options).schema.types)


def _write(path: Path, schema: Any, rows: Iterable[tuple[dict[str, Any], int]]) -> None:
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        for group in _groups(rows):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))


def _groups(rows: Iterable[tuple[dict[str, Any], int]]) -> Iterator[list[dict[str, Any]]]:
    """Rows come with their size in bytes. A group is what a reader must hold in memory at once."""
    group: list[dict[str, Any]] = []
    held = 0
    for row, size in rows:
        group.append(row)
        held += size
        if held > _GROUP_BYTES or len(group) == 1000:
            yield group
            group, held = [], 0
    if group:
        yield group
