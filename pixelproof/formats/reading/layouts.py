"""Finds the tables of a source, and tells each one's layout from its name and columns."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice
from pathlib import Path

from pixelproof.errors import InputError
from pixelproof.formats.reading import columns
from pixelproof.formats.reading.columns import Origin
from pixelproof.formats.reading.problems import Problem
from pixelproof.formats.reading.sources import Source
from pixelproof.formats.tables import Row, TableError, read_table

MAX_ROWS = 1_000_000
_SHARD = re.compile(r"-[0-9]{5}-of-[0-9]{5}.*")
_SPLITS = ("train", "test", "dev", "val", "valid", "validation")
_NAMELESS = ("manifest", "metadata", "data", "dataset", "questions", *_SPLITS)


class Layout(StrEnum):
    ACTIVEVISION = "ActiveVision"
    PIXELPROOF = "PixelProof"
    IMAGE_FOLDER = "image folder"
    VLMEVALKIT = "VLMEvalKit"
    TABLE = "table"


@dataclass(frozen=True)
class SourceTable:
    name: str
    path: Path
    names: Mapping[str, str]  # of its columns, by key
    size: int  # in rows
    unreadable: tuple[Problem, ...]
    expected: frozenset[str]

    def rows(self) -> Iterator[Row]:
        return read_table(self.path, optional=self.expected, on_bad_row=lambda number, message: None)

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
            in_data = posixpath.basename(posixpath.dirname(self.name) or self.path.resolve().parent) == "data"
            if in_data or "image_sha256" in self.names:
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
        return next((name[:200] for name in names if name and name.lower() not in _NAMELESS), "")

    @property
    def split(self) -> str:
        names = (self.stem, posixpath.basename(posixpath.dirname(self.name)))
        return next((name for name in names if name in _SPLITS), "")

    def origins(self, mapping: Mapping[str, str]) -> dict[str, Origin]:
        if self.layout == Layout.VLMEVALKIT and not self.is_export:  # predictions come back by index
            mapping = {"id": "index", "hint": "hint" if "hint" in self.names else "", **mapping}
        origins = columns.find_origins(self.names, mapping, stem=self.stem)
        found = {*origins, *(["answer"] if "answer_index" in origins else [])}
        if missing := [field for field in ("image", "question", "answer") if field not in found]:
            raise InputError(
                f"no column holds the {' or the '.join(missing)}; map one, as in {missing[0]}=COLUMN, "
                f"or a template, as in image=images/{{id}}.png. "
                f"Its columns are: {columns.list_columns(self.names)}"
            )
        return origins


def table_names(source: Source) -> list[str]:
    """Manifests where there are any, as the other files beside one only support it."""
    names = sorted(source.tables(), key=_in_natural_order)
    for stem in ("manifest", "metadata"):
        found = [name for name in names if posixpath.basename(name).lower().startswith(f"{stem}.")]
        if any(_names_images(source, name) for name in found):
            return found
    return names


def scan(source: Source, name: str, mapping: Mapping[str, str], *, limit: int | None = None) -> SourceTable:
    """Reads the table once without its images, for its columns and its size."""
    unreadable: list[Problem] = []

    def report(number: int | None, message: str) -> None:
        unreadable.append(Problem(name, number, message))

    names: dict[str, str] = {}
    size, path, expected = 0, Path(), frozenset(columns.expected_columns(mapping))
    try:
        path = source.path(name)
        for row in islice(read_table(path, optional=expected, on_bad_row=report), limit or MAX_ROWS + 1):
            names.update({key: row.names[key] for key in row.cells if key not in names})
            size += 1
    except InputError as error:
        report(None, error.cause if isinstance(error, TableError) else str(error))
    return SourceTable(name, path, names, size, tuple(unreadable), expected)


def _names_images(source: Source, name: str) -> bool:
    """A metadata.json may as well describe the dataset as list its rows."""
    table = scan(source, name, {}, limit=1)
    return "file_name" in table.names or columns.holds_questions(table.names, {})


def _in_natural_order(name: str) -> list[str]:
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"([0-9]+)", name)]
