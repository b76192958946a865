"""What needs pyarrow. It is loaded on demand, as every server process would otherwise pay for it."""

import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

import pyarrow
import pyarrow.json
import pyarrow.parquet

from pixelproof.formats.writing.rows import COLUMNS, LIST_COLUMNS

_IMAGE = pyarrow.struct([("bytes", pyarrow.binary()), ("path", pyarrow.string())])
_TYPES = {
    "image": _IMAGE,
    "more_images": pyarrow.list_(_IMAGE),
    **dict.fromkeys((*LIST_COLUMNS, "more_images_file_names"), pyarrow.list_(pyarrow.string())),
    **dict.fromkeys(("difficulty", "seed", "precision"), pyarrow.int64()),
    "tolerance": pyarrow.float64(),
    "not_for_training": pyarrow.bool_(),
}
_ADDED_TYPES = {bool: pyarrow.bool_(), int: pyarrow.int64(), float: pyarrow.float64()}
# `datasets` reads a list as a list of that feature, in its old versions and its new ones.
_FEATURES = {"image": {"_type": "Image"}, "more_images": [{"_type": "Image"}]}
_IMAGE_MARK = {"huggingface": json.dumps({"info": {"features": _FEATURES}})}
_GROUP_ROWS, _GROUP_BYTES = 1000, 8 << 20


def write_rows(path: Path, rows: Iterable[tuple[dict[str, Any], int]], *, image_column: str) -> None:
    """Writes Parquet. Each row comes with its size in bytes. The first gives the types of added columns."""
    groups = _groups(rows)
    first = next(groups, [])
    types = {name: _TYPES.get(name, pyarrow.string()) for name in (image_column, *COLUMNS)}
    for name, value in first[0].items() if first else ():
        types.setdefault(name, _TYPES.get(name, _ADDED_TYPES.get(type(value), pyarrow.string())))
    schema = pyarrow.schema(types, metadata=_IMAGE_MARK if image_column == "image" else None)
    # Images are compressed already, and nobody asks for the least or the greatest of them.
    plain = [name for name in types if name not in _FEATURES]
    compressed = [f"{name}.list.element" if pyarrow.types.is_list(types[name]) else name for name in plain]
    how = {"compression": dict.fromkeys(compressed, "snappy"), "write_statistics": plain}
    with pyarrow.parquet.ParquetWriter(path, schema, **how) as writer:
        for group in chain([first], groups):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))


def embedded_images(file: io.RawIOBase) -> Iterator[tuple[str, bytes]]:
    """The name and the bytes of each image in a Parquet file that `write_rows` wrote."""
    for row in read_rows(file, list(_FEATURES)):
        yield from ((each["path"], each["bytes"]) for each in (row["image"], *row["more_images"]) if each)


def read_rows(file: IO[bytes] | io.RawIOBase, columns: list[str] | None = None) -> Iterator[dict[str, Any]]:
    """A group at a time, and in one thread, since each thread would keep memory of its own."""
    table = pyarrow.parquet.ParquetFile(file, pre_buffer=False)
    for group in range(table.num_row_groups):
        yield from table.read_row_group(group, columns, use_threads=False).to_pylist()


def looks_like_dates(lines: Path) -> bool:
    """Whether Arrow would take a column of this JSON Lines file for times."""
    options = pyarrow.json.ReadOptions(use_threads=False, block_size=lines.stat().st_size + 1)
    return any("timestamp" in str(kind) for kind in pyarrow.json.read_json(lines, options).schema.types)


def _groups(rows: Iterable[tuple[dict[str, Any], int]]) -> Iterator[list[dict[str, Any]]]:
    """A group is what a reader must hold in memory at once."""
    group: list[dict[str, Any]] = []
    held = 0
    for row, size in rows:
        group.append(row)
        held += size
        if held > _GROUP_BYTES or len(group) == _GROUP_ROWS:
            yield group
            group, held = [], 0
    if group:
        yield group
