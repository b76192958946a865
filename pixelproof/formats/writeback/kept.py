"""All that is needed to read a source's table again as the import read it, given its files."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO, Self

from pydantic import BaseModel, ConfigDict

from pixelproof.errors import InputError
from pixelproof.formats.reading.choices import tidy
from pixelproof.formats.reading.joins import JoinedTables
from pixelproof.formats.reading.questions import QuestionTable
from pixelproof.formats.reading.source_tables import SourceTable, array_rows
from pixelproof.formats.reading.sources import Folder
from pixelproof.formats.recipes import TableRecipe
from pixelproof.formats.tables.files import TableFile

_SAMPLED = 50  # rows, among which a key is looked for


class Scan(BaseModel):
    """What the import found out about one table."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    name: str
    columns: tuple[tuple[str, str], ...]  # each one's key and name
    size: int
    expected: tuple[str, ...]
    encoding: str
    only_split: str
    arrays: tuple[str, ...]  # where each row is a file of arrays

    @classmethod
    def of(cls, table: SourceTable, folder: str) -> Self:
        return cls(
            name=folder + table.name,
            columns=tuple(table.names.items()),
            size=table.size,
            expected=tuple(sorted(table.expected)),
            encoding=table.encoding,
            only_split=table.only_split,
            arrays=tuple(folder + name for name, _ in _own_files(table)) if table.files else (),
        )

    @property
    def files(self) -> Sequence[str]:
        return self.arrays or [self.name]

    def table(self, source: Folder) -> SourceTable:
        there = [name for name in self.arrays if (source.root / name).exists()]
        return SourceTable(
            source,
            self.name,
            source.root / self.name,
            dict(self.columns),
            self.size if self.arrays or (source.root / self.name).exists() else 0,
            expected=frozenset(self.expected),
            encoding=self.encoding,
            only_split=self.only_split,
            files=array_rows(source, there) if self.arrays else None,
        )


class KeptReading(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    source: str  # the name of its folder or zip, which a recipe's templates may use
    scan: Scan
    joined: tuple[tuple[Scan, ...], ...]  # for each of the recipe's joins
    recipe: TableRecipe
    sample_key: str  # any one, which shows how keys are spelt

    @classmethod
    def of(cls, reading: QuestionTable, folder: str, *, every_split: bool) -> Self:
        """`folder` goes in front of every file's name."""
        own = reading.table.with_every_split() if every_split else reading.table
        return cls(
            source=reading.table.source.name,
            scan=Scan.of(own, folder),
            joined=tuple(tuple(Scan.of(table, folder) for table in each.tables) for each in reading.joined),
            recipe=reading.recipe,
            sample_key=_sample_key(reading),
        )

    @property
    def scans(self) -> list[Scan]:
        return [self.scan, *(scan for join in self.joined for scan in join)]

    def open(self, folder: Path, scratch: IO[bytes]) -> QuestionTable:
        source = Folder(folder)
        source.name = self.source
        joined = [
            JoinedTables([scan.table(source) for scan in scans], join.to or join.on, scratch)
            for join, scans in zip(self.recipe.joins, self.joined, strict=True)
        ]
        return QuestionTable(self.scan.table(source), self.recipe, joined)


def files_of(reading: QuestionTable) -> dict[str, TableFile]:
    """By name. The images in a folder for each class are no tables, so they have none."""
    tables = [reading.table, *(table for joined in reading.joined for table in joined.tables)]
    return {} if reading.recipe.class_folders else dict(file for each in tables for file in _own_files(each))


def _own_files(table: SourceTable) -> Iterator[tuple[str, TableFile]]:
    if not table.files:
        yield table.name, table.path
    elif table.name != "*":
        names = (name for name in table.files.names if table.only_split in ("", table.files.split(name)))
        yield from ((name, table.source.table(name)) for name in names)


def _sample_key(reading: QuestionTable) -> str:
    with suppress(InputError):
        keys = (tidy(each.cell(reading.key_field)) for each in islice(reading.questions(), _SAMPLED))
        return next(filter(None, keys), "")[:20]
    return ""
