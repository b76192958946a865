"""Edits a Parquet file. Its schema, metadata and compression stay."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pixelproof.formats.editing.edits import (
    Edits,
    InexpressibleError,
    Refusals,
    RowEdits,
    by_first_step,
    is_dropped,
    new_columns,
)
from pixelproof.formats.editing.json_values import edited_text
from pixelproof.formats.reading.problems import quoted
from pixelproof.formats.tables import as_json, as_text, column_key
from pixelproof.formats.tables.rows import name_columns

_AT_ONCE = 32_000_000  # bytes; a larger row group is written as several


def edit_parquet(old: Path, new: Path, edits: Edits, refused: Refusals) -> None:
    with pq.ParquetFile(old, buffer_size=1 << 20, pre_buffer=False) as file:
        schema, first = _schema(file.schema_arrow, edits), 1
        codec = file.metadata.row_group(0).column(0).compression.replace("UNCOMPRESSED", "NONE")
        with pq.ParquetWriter(new, schema, compression=codec) as writer:
            for group in range(file.num_row_groups):
                about = file.metadata.row_group(group)
                size = max(1, about.num_rows * _AT_ONCE // max(_AT_ONCE, about.total_byte_size))
                for batch in file.iter_batches(size, row_groups=[group], use_threads=False):
                    own = {n: edits[n] for n in range(first, first + len(batch)) if n in edits}
                    if len(edited := _edited(batch, schema, first, own, refused)):
                        writer.write_batch(edited)
                    first += len(batch)


def _schema(schema: Any, edits: Edits) -> Any:
    """A column that was absent, or held nothing at all, becomes one of text once it is filled."""
    keys, filled = list(name_columns(schema.names, ())), new_columns((), edits)
    for position, field in enumerate(schema):
        if pa.types.is_null(field.type) and keys[position] in filled:
            schema = schema.set(position, field.with_type(pa.string()))
    for name in new_columns(keys, edits).values():
        schema = schema.append(pa.field(name, pa.string()))
    return schema


def _edited(batch: Any, schema: Any, first: int, edits: Edits, refused: Refusals) -> Any:
    keys = list(name_columns(schema.names, ()))
    columns = [*batch.columns, *[pa.nulls(len(batch))] * (len(schema) - batch.num_columns)]
    values: dict[int, list[object]] = {}
    for number, row in edits.items():
        for column, inner in ({} if is_dropped(row) else by_first_step(row)).items():
            if (position := keys.index(column_key(str(column)))) not in values:
                values[position] = columns[position].to_pylist()
            cells = values[position]
            try:
                cells[number - first] = _fitted(cells[number - first], inner, schema[position])
            except InexpressibleError as error:
                refused[number] = str(error)
    for position, cells in values.items():
        columns[position] = pa.array(cells, schema[position].type)
    columns = [
        pa.nulls(len(batch), field.type) if pa.types.is_null(each.type) else each
        for each, field in zip(columns, schema, strict=True)
    ]
    kept = [not is_dropped(edits.get(first + n, {})) for n in range(len(batch))]
    return pa.RecordBatch.from_arrays(columns, schema=schema).filter(kept)


def _fitted(cell: object, edits: RowEdits, field: Any) -> object:
    new = _changed(cell, edits)
    try:
        if pa.types.is_nested(field.type):
            return pa.array([new], field.type)[0].as_py()
        return pa.array([as_text(new)]).cast(field.type)[0].as_py()
    except (pa.ArrowException, OverflowError):
        raise InexpressibleError(
            f"the column {field.name!r} is of the type {field.type}, and {quoted(as_text(new))} is not"
        ) from None


def _changed(cell: object, edits: RowEdits) -> object:
    if () in edits:
        return as_json(edits[()])
    if isinstance(cell, str):
        return edited_text(cell, edits)
    if not isinstance(cell, list | dict):
        raise InexpressibleError("its cell is empty, and should be nested")
    inner = by_first_step(edits)
    parts = {
        step: _changed(part, inner[step]) if step in inner else part
        for step, part in (cell.items() if isinstance(cell, dict) else enumerate(cell))
        if not is_dropped(inner.get(step, {}))
    }
    return parts if isinstance(cell, dict) else list(parts.values())
