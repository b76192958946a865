"""Parquet, a few rows at a time."""

import math
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import Any

from pixelproof.errors import InputError
from pixelproof.formats.tables.files import TableFile
from pixelproof.formats.tables.rows import Number, Row, name_columns


def read_parquet(path: TableFile, expected: Collection[str]) -> Iterator[Row]:
    import pyarrow  # noqa: PLC0415 (slow to load, and seldom needed)
    import pyarrow.parquet  # noqa: PLC0415

    try:
        with (
            path.open("rb") as raw,
            pyarrow.parquet.ParquetFile(raw, buffer_size=1 << 20, pre_buffer=False) as file,
        ):
            names = name_columns(file.schema_arrow.names, expected)
            number = 0
            for batch in file.iter_batches(batch_size=32, use_threads=False):
                for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    number += 1
                    if any(value not in (None, "") for value in values):
                        yield Row(number, dict(zip(names, map(_cell, values), strict=True)), names)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"it is not a readable Parquet file ({error})") from None


def parquet_metadata(path: TableFile) -> dict[bytes, bytes]:
    """The schema's metadata; empty where the file is no Parquet."""
    import pyarrow.parquet  # noqa: PLC0415

    try:
        with path.open("rb") as file:
            return dict(pyarrow.parquet.read_schema(file).metadata or {})
    except (pyarrow.ArrowException, OSError):
        return {}


def _cell(value: Any) -> Any:
    if value is None or isinstance(value, str | bytes | bool):
        return value
    if isinstance(value, int | float | Decimal):
        return None if math.isnan(value) else Number(value)
    if isinstance(value, list | tuple):
        return [_cell(each) for each in value]
    if isinstance(value, dict):
        return {name: _cell(each) for name, each in value.items()}
    return str(value)
