"""Which recipe reads a table, and which tables it joins to it."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import IO, NamedTuple

from pixelproof.errors import InputError
from pixelproof.formats.inference.fields import USUAL, has_usual, holds_questions
from pixelproof.formats.reading.columns import columns_in, origin_of
from pixelproof.formats.reading.image_cells import images_in
from pixelproof.formats.reading.joins import JoinedTables
from pixelproof.formats.reading.questions import QuestionTable
from pixelproof.formats.reading.settings import ReadSettings
from pixelproof.formats.reading.source_tables import SourceTable, class_folders, scan, table_names
from pixelproof.formats.reading.sources import Source
from pixelproof.formats.recipes import Recipe, TableRecipe, built_in, changed
from pixelproof.formats.recipes.schema import Join, matches
from pixelproof.formats.tables import column_key


class Fit(NamedTuple):
    recipe: Recipe  # with the user's changes; it has no name where it is inferred
    reading: QuestionTable
    is_sure: bool  # the recipe knows the table, and does not merely take whatever it is given


class Fitter:
    def __init__(
        self,
        source: Source,
        recipe: Recipe | None,
        changes: Mapping[str, str],
        *,
        settings: ReadSettings,
        limit: int | None,
        scratch: IO[bytes],
    ) -> None:
        self._source, self._settings, self._limit, self._scratch = source, settings, limit, scratch
        self._changes, self._is_named = changes, recipe is not None
        self._image_is_ours = "fields.image" not in changes and (not recipe or recipe in built_in().values())
        self._given = changed(recipe or Recipe(), changes)
        self._said = columns_in(
            said
            for table in self._given.tables
            for fields in (table.fields, *table.questions)
            for said in fields.values()
        )
        self._expected = self._said.union(*USUAL.values())
        self.names = table_names(source)
        self._scanned: dict[tuple[str, int | None], SourceTable] = {}
        self._joined: dict[tuple[str, ...], JoinedTables] = {}
        self._partners: dict[Join, list[SourceTable]] = {}
        self._changed: dict[str, Recipe] = {}

    def table(self, name: str, *, limit: int | None = None) -> SourceTable:
        if (name, limit) not in self._scanned:
            self._scanned[name, limit] = scan(
                self._source,
                name,
                self._expected,
                files=self.names.get(name),
                limit=limit,
                encoding=self._settings.encoding,
            )
        return self._scanned[name, limit]

    def candidates(self) -> list[str]:
        """Manifests where there are any, as the other files beside one only support it."""
        if self._given.tables[0].class_folders or (self._has_no_table() and class_folders(self._source)):
            return self._as_class_folders()
        for stem in () if any(table.files for table in self._given.tables[-1:]) else ("manifest", "metadata"):
            found = [name for name in self.names if posixpath.basename(name).lower().startswith(f"{stem}.")]
            # A metadata.json may as well describe the dataset as list its rows.
            firsts = (self.table(name, limit=1).names for name in found)
            if any("file_name" in names or holds_questions(names) for names in firsts):
                return found
        return list(self.names)

    def _has_no_table(self) -> bool:
        """Beside folders of images, a file with one row of settings is no table of questions."""
        tables = (self.table(name, limit=2) for name in self.names)
        return not (
            self._is_named
            or any(
                t.size > 1 or t.unreadable or t.files or holds_questions(t.names, self._said) for t in tables
            )
        )

    def _as_class_folders(self) -> list[str]:
        if not (files := class_folders(self._source)):
            raise InputError("The images must lie in a folder for each class, and there must be two or more.")
        if not self._is_named:
            self._given, self._is_named = changed(built_in()["classes"], self._changes), True
        self.names = {"*": files}
        return list(self.names)

    def fit(self, name: str) -> Fit | None:
        """None where the recipe is not for this file."""
        table = self.table(name, limit=self._limit)
        if not self._is_named and (found := self._built_in(table)):
            return found
        entries = self._given.for_file(name)
        entries = entries or [entry for entry in self._given.tables if entry.takes(table.full_name)]
        readings = [self._reading(table, entry) for entry in entries]
        if readings and not self._is_named:
            return Fit(self._given, self._with_structure(readings[0]), False)
        whole = [reading for reading in readings if _has_its_columns(reading)]
        known = [reading for reading in whole if _is_recognised(table, reading.recipe)]
        if not (best := next(iter(known or whole or readings), None)):
            return None
        return Fit(self._given, self._with_structure(best), bool(whole) and _names_its_key(best.recipe))

    def holds_questions(self, fit: Fit) -> bool:
        fields = fit.reading.recipe.fields
        named = columns_in(fields.get(name, "") for name in ("question", "answer"))
        return fit.is_sure or holds_questions(fit.reading.names, named)

    def _built_in(self, table: SourceTable) -> Fit | None:
        """The one that names the most of the table's columns. Our own exports are never anyone else's."""
        found: dict[str, tuple[tuple[bool, int], int]] = {}
        for name, recipe in built_in().items():
            for position, entry in enumerate(recipe.tables):
                if not (entry.fits.columns and entry.takes(table.full_name) and _is_recognised(table, entry)):
                    continue
                if _has_its_columns(self._reading(table, entry)):
                    found[name] = (
                        (entry.exported, len(entry.fits.columns) + len(entry.fits.first_row)),
                        position,
                    )
                    break
        if not found:
            return None
        most = max(rank for rank, _ in found.values())
        name, *rivals = (name for name, (rank, _) in found.items() if rank == most)
        if rivals:
            options = " or ".join(f"--recipe {each}" for each in (name, *rivals))
            raise InputError(f"Several built-in recipes fit {table.name}. Choose one with {options}.")
        if name not in self._changed:
            self._changed[name] = changed(built_in()[name], self._changes)
        recipe = self._changed[name]
        entry = recipe.tables[found[name][1]]
        return Fit(recipe, self._reading(table, entry), True) if entry.takes(table.full_name) else None

    def _reading(self, table: SourceTable, entry: TableRecipe) -> QuestionTable:
        if table.is_parquet and not (entry.empty or entry.exported):
            entry = entry.replace(empty=("nan",))  # what pandas leaves in an empty cell of text
        if self._image_is_ours and "{" in entry.fields.get("image", "") and _embeds_images(table):
            entry = entry.replace(
                fields={name: said for name, said in entry.fields.items() if name != "image"}
            )
        joined = {join: self._join(table, join) for join in entry.joins}
        # A join that only adds an extra column is dropped where it cannot be made.
        joined = {
            join: each for join, each in joined.items() if not join.into or _can_join(table, join, each)
        }
        return QuestionTable(table, entry.replace(joins=tuple(joined)), list(joined.values()))

    def _join(self, table: SourceTable, join: Join) -> JoinedTables:
        column = join.to or join.on
        if join not in self._partners:
            names = [
                name for name in self._source.joinable() if matches(f"{self._source.name}/{name}", join.files)
            ]
            self._partners[join] = [
                self.table(name)
                for name in sorted(names)
                if all(_has(self.table(name, limit=1), said) for said in (column, *join.columns))
            ]
        others = [other for other in self._partners[join] if other.name != table.name]
        # Where each split or folder has its own, the ids of one may recur in another.
        near = [other for other in others if _home(other) == _home(table)]
        others = near or [other for other in others if table.split and other.split == table.split] or others
        key = (column, *(other.name for other in others))
        return self._joined.setdefault(key, JoinedTables(others, column, self._scratch))

    def _with_structure(self, reading: QuestionTable) -> QuestionTable:
        """Finds the questions inside a list, or their keys in another table, where there is one such place."""
        table, entry = reading.table, reading.recipe
        if entry.joins or entry.each or entry.conversation or entry.questions or entry.exported:
            return reading
        lacks = [
            name
            for name in ("question", "answer")
            if not (name in entry.fields or has_usual(name, table.names))
        ]
        if lacks == ["question", "answer"]:
            lists = [table.names[key] for key, cell in table.first.cells.items() if _lists_questions(cell)]
            return replace(reading, recipe=entry.replace(each=lists[0])) if len(lists) == 1 else reading
        if lacks != ["answer"] or "accepted_answers" in {*entry.fields, *table.names}:
            return reading
        on = next((name for name in USUAL["id"] if name in table.names), "")
        others = (self.table(name, limit=1) for name in self.names if on)
        keyed = [
            t
            for t in others
            if on in t.names and has_usual("answer", t.names) and not has_usual("question", t.names)
        ]
        if not (files := tuple(other.name for other in keyed if not holds_replies(other))):
            return reading
        return self._reading(table, entry.replace(joins=(Join(files=files, on=table.names[on]),)))


_RESULT_FOLDERS = {"outputs", "output", "results", "predictions"}
_RESULT_COLUMNS = {"response", "prediction", "model_answer", "model_output"}


def holds_replies(table: SourceTable) -> bool:
    """A benchmark's repository may publish models' replies, each with a copy of its question."""
    folders = table.name.lower().split("/")[:-1]
    return not (_RESULT_FOLDERS.isdisjoint(folders) or _RESULT_COLUMNS.isdisjoint(table.names))


def joined_names(readings: Iterable[QuestionTable]) -> set[str]:
    return {table.name for reading in readings for joined in reading.joined for table in joined.tables}


def _home(table: SourceTable) -> tuple[str, str]:
    return posixpath.dirname(table.name), table.split


def _is_recognised(table: SourceTable, entry: TableRecipe) -> bool:
    def matches_one(column: str, patterns: Sequence[str]) -> bool:
        return any(fnmatchcase(table.first.text(column).strip(), pattern) for pattern in patterns)

    return all(column_key(column) in table.names for column in entry.fits.columns) and all(
        matches_one(*each) for each in entry.fits.first_row.items()
    )


def _embeds_images(table: SourceTable) -> bool:
    """A benchmark's copy in Parquet may hold the images that its own files only name."""
    cells = (table.first.cells.get(column) for column in (*USUAL["image"], *USUAL["images"]))
    return any(isinstance(each, dict | bytes) for cell in cells for each in images_in(cell))


def _can_join(table: SourceTable, join: Join, joined: JoinedTables) -> bool:
    return bool(joined.tables) and _has(table, join.on)


def _has(table: SourceTable, said: str) -> bool:
    try:
        return bool(origin_of("the join", said, table.names, table.placeholders))
    except InputError:
        return False


def _has_its_columns(reading: QuestionTable) -> bool:
    entry, table = reading.recipe, reading.table
    if not all(_can_join(table, *each) for each in zip(entry.joins, reading.joined, strict=True)):
        return False
    try:
        return bool(reading.origins) and all(column_key(name) in table.names for name in entry.structure)
    except InputError:
        return False


def _names_its_key(entry: TableRecipe) -> bool:
    return bool(
        entry.conversation
        or entry.questions
        or entry.fields.get("answer")
        or entry.fields.get("accepted_answers")
    )


def _lists_questions(cell: object) -> bool:
    if not (isinstance(cell, list) and cell and isinstance(cell[0], dict)):
        return False
    names = set(map(column_key, cell[0]))
    return has_usual("question", names) and has_usual("answer", names)
