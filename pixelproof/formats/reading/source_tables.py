"""The tables of a source: their names, columns, sizes and splits."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from pixelproof.errors import InputError
from pixelproof.formats.reading.arrays import ARRAYS, UNREADABLE, read_arrays
from pixelproof.formats.reading.class_folders import ClassFolders
from pixelproof.formats.reading.problems import Problem
from pixelproof.formats.reading.sources import Source
from pixelproof.formats.tables import Row, TableError, read_table, table_encoding
from pixelproof.formats.tables.files import TableFile

MAX_ROWS = 1_000_000
_SHARD = re.compile(r"-[0-9]{5}-of-[0-9]{5}.*")
_SPLIT = re.compile(r"(?:train|test|dev|val|valid|validation)(?:[-_]?(?:mini|dev|std|small|lite))?")
_NAMELESS = ("manifest", "metadata", "data", "dataset", "questions")
_SAMPLED = 300  # characters of each cell in the first row


@dataclass(frozen=True)
class FileRows:
    """Files of which each is one row."""

    names: Sequence[str]
    split: Callable[[str], str]
    cells: Callable[[str], dict[str, object]]

    def rows(self, only_split: str = "") -> Iterator[Row]:
        for number, name in enumerate(self.names, 1):
            if not only_split or self.split(name) == only_split:
                cells = self.cells(name)
                yield Row(number, cells, {column: column for column in cells})


@dataclass(frozen=True)
class SourceTable:
    source: Source
    name: str
    path: TableFile = field(default_factory=Path)
    names: Mapping[str, str] = field(default_factory=dict)  # of its columns, by key
    size: int = 0  # in rows
    first: Row = field(default_factory=lambda: Row(0, {}, {}))  # with its long cells cut short
    unreadable: tuple[Problem, ...] = ()
    expected: frozenset[str] = frozenset()
    encoding: str = ""  # empty for Parquet and xlsx
    splits: Mapping[str, int] = field(default_factory=dict)  # the sizes of those that a column names
    only_split: str = ""
    outside_split: int = 0  # the rows that `only_split` passes over
    files: FileRows | None = None

    def rows(self) -> Iterator[Row]:
        """No further than the scan came: it has reported whatever stopped it."""
        if self.files:
            return islice(self.files.rows(self.only_split), self.size)
        rows = read_table(
            self.path, optional=self.expected, on_bad_row=lambda number, message: None, encoding=self.encoding
        )
        if self.only_split:
            rows = (row for row in rows if _split_of(row) == self.only_split)
        return islice(rows, self.size)

    def place(self, row: Row) -> tuple[str, int]:
        """The row's file, and its number there."""
        return (self.files.names[row.number - 1], 1) if self.files else (self.name, row.number)

    def in_split(self, split: str) -> "SourceTable | None":
        """The part of the table that is in this split: by its column, or else by its path."""
        if (split := split.casefold()) in self.splits:
            size = self.splits[split]
            return replace(self, only_split=split, size=size, outside_split=self.size - size)
        names = [self.stem, self.split, *self.name.split("/")[:-1]]
        return self if split in map(str.casefold, names) else None

    def with_every_split(self) -> "SourceTable":
        return replace(self, only_split="", size=self.size + self.outside_split, outside_split=0)

    @property
    def full_name(self) -> str:
        """With the folder that holds the source, which a pattern may name too."""
        return f"{self.source.name}/{self.name}"

    @property
    def is_parquet(self) -> bool:
        return self.name.lower().endswith(".parquet")

    @property
    def is_nameless(self) -> bool:
        """Whether the file's name says nothing of its task."""
        return _is_nameless(self.stem)

    @property
    def stem(self) -> str:
        return _stem(self.name)

    @property
    def placeholders(self) -> dict[str, str]:
        """What a template may name beside the columns."""
        return {"file": self.stem, "split": self.stem, "folder": self.full_name.split("/")[-2]}

    @property
    def task(self) -> str:
        """For rows that name none: the file's name, or its folder's where that says nothing."""
        names = [self.stem, *reversed(self.name.split("/")[:-1])]
        return next((name[:200] for name in names if name and not _is_nameless(name)), "")

    @property
    def split(self) -> str:
        return _split_in(self.name)


def table_names(source: Source) -> dict[str, FileRows | None]:
    """Each table's name. A folder of arrays is one table, which is named like a pattern."""
    tables: dict[str, list[str]] = {}
    for name in sorted(source.tables(), key=_in_natural_order):
        if name.lower().endswith(ARRAYS):
            tables.setdefault(posixpath.join(posixpath.dirname(name), f"*{ARRAYS}"), []).append(name)
        else:
            tables[name] = []
    return {name: array_rows(source, files) if files else None for name, files in tables.items()}


def array_rows(source: Source, files: Sequence[str]) -> FileRows:
    def cells(name: str) -> dict[str, object]:
        return {"path": posixpath.splitext(name)[0], "split": _split_in(name)} | read_arrays(source, name)

    return FileRows(files, _split_in, cells)


def class_folders(source: Source) -> FileRows | None:
    """The source's images as rows, if they lie in the folders of two or more classes."""
    files = sorted(source.images(), key=_in_natural_order)
    folders = ClassFolders(files, lambda name: bool(_SPLIT.fullmatch(name.lower())))
    return FileRows(files, folders.split, folders.cells) if len(folders.classes) > 1 else None


def scan(
    source: Source,
    name: str,
    expected: Collection[str],
    *,
    files: FileRows | None = None,
    limit: int | None = None,
    encoding: str = "",
) -> SourceTable:
    """Reads the table once without its images. The `expected` columns help to find its header."""
    table = SourceTable(source, name, expected=frozenset(expected), files=files)
    if files:
        first = min(islice(files.rows(), 3), key=lambda row: UNREADABLE in row.cells)
        splits = Counter(filter(None, map(files.split, files.names[:limit])))
        return replace(table, names=first.names, size=len(files.names[:limit]), first=first, splits=splits)
    unreadable: list[Problem] = []

    def report(number: int | None, message: str) -> None:
        unreadable.append(Problem(name, number, message))

    names: dict[str, str] = {}
    size, splits = 0, Counter()
    try:
        path = source.table(name)
        table = replace(table, path=path, encoding=table_encoding(path, encoding))
        rows = read_table(path, optional=table.expected, on_bad_row=report, encoding=table.encoding)
        for row in islice(rows, limit or MAX_ROWS + 1):
            if not size:
                table = replace(table, first=Row(row.number, _cut_short(row.cells), row.names))
            names.update({key: row.names[key] for key in row.cells if key not in names})
            size += 1
            if "split" in row.cells and (split := _split_of(row)):
                splits[split] += 1
    except InputError as error:
        report(None, error.cause if isinstance(error, TableError) else str(error))
    return replace(table, names=names, size=size, unreadable=tuple(unreadable), splits=splits)


def _cut_short(cell: Any, depth: int = 3) -> Any:
    if isinstance(cell, dict):
        return {name: _cut_short(each, depth - 1) for name, each in cell.items()} if depth else {}
    if isinstance(cell, list):
        return [_cut_short(each, depth - 1) for each in cell[:20]] if depth else []
    return cell[:_SAMPLED] if isinstance(cell, str | bytes) else cell


def _stem(name: str) -> str:
    return _SHARD.sub("", posixpath.splitext(posixpath.basename(name))[0])


def _split_in(name: str) -> str:
    stem = _stem(name)
    # As in quiz_DEV. Where each row is a file of arrays, its number may follow.
    ending = re.split(r"[-_.]", stem.rstrip("_0123456789") if name.endswith(ARRAYS) else stem)[-1].lower()
    names = (stem, posixpath.basename(posixpath.dirname(name)), ending)
    # The Hub names the files in data/ by their splits, whatever those are called.
    on_the_hub = stem if name.startswith("data/") and _SHARD.search(name) and stem != "data" else ""
    return next((each for each in names if _SPLIT.fullmatch(each)), on_the_hub)


def _is_nameless(name: str) -> bool:
    return name == "*" or name.lower() in _NAMELESS or bool(_SPLIT.fullmatch(name.lower()))


def _split_of(row: Row) -> str:
    return row.text("split").strip().casefold()


def _in_natural_order(name: str) -> list[str]:
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"([0-9]+)", name)]
