"""A table's row, and its cells as text or as JSON."""

import json
import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pixelproof.errors import InputError

MAX_DEPTH = 100


class Number(str):
    """A number in the spelling that its file gave it: 1.10 is not 1.1."""

    __slots__ = ()


@dataclass(slots=True)  # not frozen: that would double the cost of making one
class Row:
    number: int  # the spreadsheet's row, the line of JSON Lines, or the position in an array, from 1
    cells: Mapping[str, Any]  # by column key: text, or from JSON and Parquet None, bool, bytes, list, dict
    names: Mapping[str, str]  # column key to the name as it was typed

    def text(self, column: str) -> str:
        """The cell as it was typed; empty where it is null or the column is absent."""
        return as_text(self.cells.get(column_key(column)))


@dataclass(frozen=True)
class BadRow:
    number: int
    message: str


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """One spelling for `Image Path`, `image-path` and ` image_path `."""
    return re.sub(r"[\s_-]+", "_", name.replace("\ufeff", "").strip()).casefold()


def name_columns(names: Iterable[str], expected: Collection[str]) -> dict[str, str]:
    """Column key to name, in order. Twins are numbered, unless it matters which of them is meant."""
    columns: dict[str, str] = {}
    for position, typed in enumerate(names, 1):
        name = typed.strip() or f"column {position}"
        if column_key(name) in columns and column_key(name) in expected:
            raise InputError(f"two columns are named {name!r}; rename or remove one")
        while column_key(name) in columns:
            name = f"{name} {position}"
        columns[column_key(name)] = name
    return columns


def as_text(cell: object) -> str:
    if isinstance(cell, str):
        return str(cell)
    return "" if cell is None else json.dumps(as_json(cell), ensure_ascii=False)


def as_json(cell: object, depth: int = 0) -> Any:
    """The cell as a plain JSON value, in which a number is a number again."""
    if isinstance(cell, Number):
        try:
            return int(cell)
        except ValueError:
            return number if math.isfinite(number := float(cell)) else str(cell)
    if depth > MAX_DEPTH:
        raise InputError(f"its JSON is nested over {MAX_DEPTH} levels deep")
    if isinstance(cell, list):
        return [as_json(each, depth + 1) for each in cell]
    if isinstance(cell, dict):
        return {name: as_json(each, depth + 1) for name, each in cell.items()}
    return f"({len(cell)} bytes)" if isinstance(cell, bytes) else cell
