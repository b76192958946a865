"""Where a field's value comes from: a column, a column for each option or image, a template or a constant."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from pixelproof.errors import InputError
from pixelproof.formats.reading.choices import whole_number
from pixelproof.formats.tables import Row, as_text, column_key, parse_json

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
# A column, then perhaps a slice such as [:-2], then perhaps a format such as :012d.
_SLOT = re.compile(r"(.+?)(?:\[(-?[0-9]{1,9})?:(-?[0-9]{1,9})?\])?(?::([0-9]{0,3}d|name|stem))?", re.DOTALL)


@dataclass(frozen=True)
class _Slot:
    column: str
    start: int | None = None
    stop: int | None = None
    format: str = ""

    def filled(self, cell: object) -> str:
        text = as_text(cell).strip()[self.start : self.stop]
        if not self.format:
            return text
        if self.format in ("name", "stem"):
            name = posixpath.basename(text)
            return name if self.format == "name" else posixpath.splitext(name)[0]
        number = whole_number(text)
        return text if number is None else format(number, self.format)


@dataclass(frozen=True)
class Origin:
    """A column such as `metadata.task` may be a path into a nested one."""

    columns: tuple[str, ...] = ()
    templates: tuple[tuple[str | _Slot, ...], ...] = ()  # several, for several images

    def value(self, row: Row) -> object:
        if len(self.columns) == 1:
            return cell_of(row, self.columns[0])
        if self.columns:
            return {column: cell_of(row, column) for column in self.columns}
        texts = [
            "".join(
                part if isinstance(part, str) else part.filled(cell_of(row, part.column)) for part in parts
            )
            for parts in self.templates
        ]
        return texts[0] if len(texts) == 1 else texts

    @property
    def sources(self) -> list[str]:
        """Every column that it reads."""
        slots = [part for parts in self.templates for part in parts if isinstance(part, _Slot)]
        return [*self.columns, *(slot.column for slot in slots)]


def origin_of(field: str, said: str, names: Mapping[str, str], placeholders: Mapping[str, str]) -> Origin:
    """`names` are the table's columns by key. A template may also name the `placeholders`."""

    def known(column: str) -> str:
        if column_key(column) not in names and column_key(column).partition(".")[0] not in names:
            advice = '. A constant stands in "double quotes"' * (
                field == "question" and " " in column.strip()
            )
            raise InputError(
                f"{field} is mapped to {column.strip()!r}, but the columns are: {list_columns(names)}{advice}"
            )
        return column_key(column)

    def slot(text: str) -> str | _Slot:
        if column_key(text) in names or not (parts := _SLOT.fullmatch(text)):
            return _Slot(known(text))
        column, start, stop, format = parts.groups("")
        cut = int(start) if start else None, int(stop) if stop else None
        if column in placeholders and column not in names:
            return _Slot(column, *cut, format).filled(placeholders[column])
        return _Slot(known(column), *cut, format)

    def template(text: str) -> tuple[str | _Slot, ...]:
        return tuple(slot(part) if n % 2 else part for n, part in enumerate(_PLACEHOLDER.split(text)))

    if column_key(said) in names:
        return Origin((column_key(said),))
    if len(said) > 2 and said[0] == said[-1] == '"':
        return Origin(templates=(template(said[1:-1]),))
    parts = said.split(",") if field in ("options", "image") else [said]
    if field == "image" and all(map(_PLACEHOLDER.search, parts)):
        return Origin(templates=tuple(template(part.strip()) for part in parts))
    if _PLACEHOLDER.search(said) or (field == "options" and (said.startswith("[") or "|" in said)):
        return Origin(templates=(template(said),))
    return Origin(tuple(map(known, parts)))


def columns_in(said: Iterable[str]) -> set[str]:
    """The columns that these fields may name, before any table is known."""
    names = [name for text in said for name in _PLACEHOLDER.findall(text) or [text]]
    bare = [parts[1] for name in names if (parts := _SLOT.fullmatch(name))]
    return {column_key(column) for name in bare for column in (name, name.partition(".")[0]) if column}


def list_columns(names: Mapping[str, str]) -> str:
    return ", ".join(name[:40] for name in list(names.values())[:40])


def cell_of(row: Row, column: str) -> object:
    if column in row.cells or "." not in column:
        return row.cells.get(column)
    cell: object = row.cells
    for step in column.split("."):
        if isinstance(cell, str):  # a CSV holds what is nested as JSON text
            with suppress(ValueError):
                cell = parse_json(cell)
        cell = _step(cell, step)
    return cell


def _step(cell: object, name: str) -> object:
    """Into an object by a key, into a list by a position, or into each object of a list."""
    if isinstance(cell, Mapping):
        return next((value for key, value in cell.items() if column_key(key) == name), None)
    if not isinstance(cell, list):
        return None
    if name.isdecimal():
        return cell[int(name)] if int(name) < len(cell) else None
    found = [_step(each, name) if isinstance(each, Mapping) else None for each in cell]
    return found if any(each is not None for each in found) else None
