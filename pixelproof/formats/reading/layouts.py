"""Finds the tables of a source, and tells each one's layout from its name and columns."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import islice
from pathlib import Path

from pixelproof.errors import InputError
from pixelproof.formats.reading import columns
from pixelproof.formats.reading.columns import Origin
from pixelproof.formats.reading.problems import Problem
from pixelproof.formats.reading.sources import Source
from pixelproof.formats.tables import Row, TableError, read_table, table_encoding
from pixelproof.formats.tables.files import TableFile

MAX_ROWS = 1_000_000
_SHARD = re.compile(r"-[0-9]{5}-of-[0-9]{5}.*")
_SPLIT = re.compile(r"(?:train|test|dev|val|valid|validation)(?:[-_]?(?:mini|dev|std|small|lite))?")
_NAMELESS = ("manifest", "metadata", "data", "dataset", "questions")


class Layout(StrEnum):
    ACTIVEVISION = "ActiveVision"
    PIXELPROOF = "PixelProof"
    IMAGE_FOLDER = "image folder"
    VLMEVALKIT = "VLMEvalKit"
    TABLE = "table"


@dataclass(frozen=True)
class SourceTable:
    name: str
    path: TableFile
    names: Mapping[str, str]  # of its columns, by key
    size: int  # in rows
    unreadable: tuple[Problem, ...]
    expected: frozenset[str]
    encoding: str = ""  # empty for Parquet and xlsx
    splits: Mapping[str, int] = field(default_factory=dict)  # the sizes of those that a column names
    only_split: str = ""

    def rows(self) -> Iterator[Row]:
        rows = read_table(
            self.path, optional=self.expected, on_bad_row=lambda number, message: None, encoding=self.encoding
        )
        if self.only_split:
            rows = (row for row in rows if _split_of(row) == self.only_split)
        # pandas wrote these tables, and left the text `nan` in their empty cells.
        if not self.is_export and (self.is_parquet or self.layout == Layout.VLMEVALKIT):
            return map(_without_nan, rows)
        return rows

    def in_split(self, split: str) -> "SourceTable | None":
        """The part of the table that is in this split: by its column, or else by its path."""
        if (split := split.casefold()) in self.splits:
            return replace(self, only_split=split, size=self.splits[split])
        names = [self.stem, self.split, *self.name.split("/")[:-1]]
        return self if split in map(str.casefold, names) else None

    @property
    def is_parquet(self) -> bool:
        return self.name.lower().endswith(".parquet")

    @property
    def is_nameless(self) -> bool:
        """Whether the file's name says nothing of its task."""
        return _is_nameless(self.stem)

    @property
    def stem(self) -> str:
        return _SHARD.sub("", posixpath.splitext(posixpath.basename(self.name))[0])

    @property
    def is_export(self) -> bool:
        """Whether we wrote it, so that its other columns mean what we mean by them."""
        return {"not_for_training", "answer_kind"} <= self.names.keys()

    @property
    def layout(self) -> Layout:
        file = posixpath.basename(self.name).lower()
        if file in ("manifest.json", "metadata.jsonl") and {"id", "task", "category"} <= self.names.keys():
            on_disk = self.path.resolve().parent.name if isinstance(self.path, Path) else ""
            if (
                posixpath.basename(posixpath.dirname(self.name) or on_disk) == "data"
                or "image_sha256" in self.names
            ):
                return Layout.ACTIVEVISION
        if {"index", "question"} <= self.names.keys() and self.names.keys() & {"image", "image_path"}:
            return Layout.VLMEVALKIT
        if file.startswith("metadata.") and "file_name" in self.names:
            return Layout.IMAGE_FOLDER
        return Layout.PIXELPROOF if self.is_export or "prompt_family" in self.names else Layout.TABLE

    @property
    def task(self) -> str:
        """For rows that name none: the file's name, or its folder's where that says nothing."""
        names = [self.stem, *reversed(self.name.split("/")[:-1])]
        return next((name[:200] for name in names if name and not _is_nameless(name)), "")

    @property
    def split(self) -> str:
        names = (self.stem, posixpath.basename(posixpath.dirname(self.name)))
        if named := next((name for name in names if _SPLIT.fullmatch(name)), ""):
            return named
        ending = re.split(r"[-_.]", self.stem)[-1].lower()  # as in MMBench_DEV
        return ending if _SPLIT.fullmatch(ending) else ""

    def origins(self, mapping: Mapping[str, str]) -> dict[str, Origin]:
        if self.layout == Layout.VLMEVALKIT and not self.is_export:  # predictions come back by index
            mapping = {"id": "index", **mapping}
        origins = columns.find_origins(self.names, mapping, stem=self.stem)
        if missing := self.missing(origins):
            raise self.lacks(missing)
        return origins

    @staticmethod
    def missing(origins: Mapping[str, Origin]) -> list[str]:
        """Those of the question and the answer that no column holds."""
        has_answer = not origins.keys().isdisjoint((*columns.ANSWER_FIELDS, "accepted_answers"))
        return ["question"] * ("question" not in origins) + ["answer"] * (not has_answer)

    def lacks(self, fields: list[str]) -> InputError:
        advice = "; ".join(_ADVICE[name] for name in fields)
        return InputError(
            f"no column holds the {' or the '.join(fields)}; {advice}. "
            f"Its columns are: {columns.list_columns(self.names)}"
        )


_ADVICE = {
    "image": "map one, as in image=COLUMN, or a template, as in image=images/{id}.png, or image= for none",
    "question": "map one, as in question=COLUMN, or give every row a constant question, "
    """as in --map 'question="Answer the question in the image."'""",
    "answer": "map one, as in answer=COLUMN, or choose another --split if this one's answers are hidden",
}


def table_names(source: Source, encoding: str = "") -> list[str]:
    """Manifests where there are any, as the other files beside one only support it."""
    names = sorted(source.tables(), key=_in_natural_order)
    for stem in ("manifest", "metadata"):
        found = [name for name in names if posixpath.basename(name).lower().startswith(f"{stem}.")]
        if any(_names_images(source, name, encoding) for name in found):
            return found
    return names


def scan(
    source: Source, name: str, mapping: Mapping[str, str], *, limit: int | None = None, encoding: str = ""
) -> SourceTable:
    """Reads the table once without its images, for its columns, its size and its splits."""
    unreadable: list[Problem] = []

    def report(number: int | None, message: str) -> None:
        unreadable.append(Problem(name, number, message))

    names: dict[str, str] = {}
    splits: Counter[str] = Counter()
    size, expected = 0, frozenset(columns.expected_columns(mapping))
    path: TableFile = Path()
    try:
        path = source.table(name)
        encoding = table_encoding(path, encoding)
        rows = read_table(path, optional=expected, on_bad_row=report, encoding=encoding)
        for row in islice(rows, limit or MAX_ROWS + 1):
            names.update({key: row.names[key] for key in row.cells if key not in names})
            size += 1
            if "split" in row.cells and (split := _split_of(row)):
                splits[split] += 1
    except InputError as error:
        report(None, error.cause if isinstance(error, TableError) else str(error))
    return SourceTable(name, path, names, size, tuple(unreadable), expected, encoding, splits)


def _is_nameless(name: str) -> bool:
    return name.lower() in _NAMELESS or bool(_SPLIT.fullmatch(name.lower()))


def _split_of(row: Row) -> str:
    return row.text("split").strip().casefold()


def _without_nan(row: Row) -> Row:
    if "nan" not in row.cells.values():
        return row
    # An option that is the key is meant: the answer may well be "nan".
    kept = row.text("answer").strip().casefold()
    cells = {key: None if cell == "nan" and key != kept else cell for key, cell in row.cells.items()}
    return Row(row.number, cells, row.names)


def _names_images(source: Source, name: str, encoding: str) -> bool:
    """A metadata.json may as well describe the dataset as list its rows."""
    table = scan(source, name, {}, limit=1, encoding=encoding)
    return "file_name" in table.names or columns.holds_questions(table.names, {})


def _in_natural_order(name: str) -> list[str]:
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"([0-9]+)", name)]
