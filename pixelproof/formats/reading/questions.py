"""A table under its recipe: the questions that its rows hold, each with the cells of its fields."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import NamedTuple

from pixelproof.errors import InputError
from pixelproof.formats.reading import companions
from pixelproof.formats.reading.arrays import UNREADABLE
from pixelproof.formats.reading.choices import (
    Options,
    letter_in,
    read_options,
    split_question,
    tidy,
    whole_number,
)
from pixelproof.formats.reading.columns import Origin, cell_of, origin_of
from pixelproof.formats.reading.joins import JoinedTables
from pixelproof.formats.reading.keys import key_parts
from pixelproof.formats.reading.lists import parse_list
from pixelproof.formats.reading.source_tables import SourceTable
from pixelproof.formats.recipes import KeyReading, TableRecipe
from pixelproof.formats.recipes.schema import IMAGE_FIELDS, Conversation
from pixelproof.formats.tables import Row, column_key

_IMAGE_MARK = re.compile(r"\s*<image>\s*")


class Home(NamedTuple):
    """Where a cell lies in the source."""

    file: str
    row: int
    path: tuple[str | int, ...]  # a column as it is typed, then any keys and positions within it


@dataclass(slots=True)
class Question:
    file: str
    number: int  # of its row in that file, from 1
    part: int  # which question of that row, from 0
    row: Row  # with the columns of the rows that are joined to it, and of its part
    origins: Mapping[str, Origin]
    homes: Mapping[str, Home]  # of the columns that are not the row's own
    siblings: int = 1  # how many questions its row holds
    fault: str = ""  # why the row could not be put together

    def cell(self, name: str) -> object:
        return self.origins[name].value(self.row) if name in self.origins else None


@dataclass(frozen=True)
class QuestionTable:
    table: SourceTable
    recipe: TableRecipe
    joined: Sequence[JoinedTables] = field(default_factory=tuple)  # one for each of the recipe's joins

    @cached_property
    def names(self) -> dict[str, str]:
        """Of the columns that a field may name, by key."""
        names = dict(self.table.names)
        for join, joined in zip(self.recipe.joins, self.joined, strict=True):
            for table in joined.tables:
                names = ({column_key(join.into): join.into} if join.into else dict(table.names)) | names
        if self.recipe.conversation:
            names |= {"question": "question", "answer": "answer"}
        if self.recipe.each:
            listed = (each for row in self.table.rows() for each in _objects(row, self.recipe.each))
            names |= {column_key(name): name for each in listed for name in each}
        return names

    @cached_property
    def origins(self) -> list[dict[str, Origin]]:
        """Each field's origin, for each question that the recipe finds in a row."""
        return [
            {name: self._origin(name, said) for name, said in (self.recipe.fields | own).items() if said}
            for own in self.recipe.questions or [{}]
        ]

    @cached_property
    def has_images(self) -> bool:
        """Whether it reads any, which a single row may still lack."""
        return bool(self.recipe.images.panels) or not self.origins[0].keys().isdisjoint(IMAGE_FIELDS)

    @cached_property
    def columns(self) -> set[str]:
        """The keys of those that a field takes whole, or that hold the questions or panels."""
        taken = {column for own in self.origins for origin in own.values() for column in origin.columns}
        return taken | set(map(column_key, self.recipe.structure))

    @cached_property
    def key_field(self) -> str:
        return "answer" if "answer" in self.origins[0] else "accepted_answers"

    @property
    def key_column(self) -> str:
        """As the recipe spells it."""
        return (self.recipe.fields | (self.recipe.questions or [{}])[0]).get(self.key_field, "")

    def questions(self) -> Iterator[Question]:
        recipe, table, origins = self.recipe, self.table, self.origins
        ons = [self._origin("the join", join.on) for join in recipe.joins]
        keys = origins[0].get(self.key_field, Origin()).columns
        classes = {name: each for name, each in companions.class_names(table).items() if name not in keys}
        for row in table.rows():
            file, number = table.place(row)
            homes: dict[str, Home] = {}
            fault = row.text(UNREADABLE) if table.files else ""
            if recipe.empty or classes:
                row = _decoded(row, recipe.empty, classes, keys)
            if ons:
                try:
                    row = self._joined(row, ons, homes)
                except InputError as error:
                    fault = str(error)
            if not (recipe.each or recipe.conversation):
                for part, own in enumerate(origins):
                    yield Question(file, number, part, row, own, homes, len(origins), fault)
                continue
            parts = list(
                _turns(row, recipe.conversation) if recipe.conversation else _listed(row, recipe.each)
            )
            if not parts:
                yield Question(file, number, 0, row, origins[0], homes, fault="the row holds no question")
            for part, (cells, paths) in enumerate(parts):
                names = {column_key(name): name for name in cells}
                whole = Row(
                    row.number,
                    {**row.cells, **dict(zip(names, cells.values(), strict=True))},
                    {**row.names, **names},
                )
                inner = homes | {column_key(name): Home(file, number, path) for name, path in paths.items()}
                yield Question(file, number, part, whole, origins[0], inner, len(parts), fault)

    def key(self, question: Question) -> object:
        """What the key's cell stands for."""
        cell = question.cell(self.key_field)
        if not (values := self.recipe.keys.values):
            return cell
        return values.get(tidy(cell)) or values.get(str(whole_number(cell))) or cell

    def options(self, question: Question, key: object) -> tuple[Options, str]:
        """With the question that remains, if the options stood inside it."""
        inside, listed = self.recipe.options_in_question, "options" in question.origins
        options = read_options(question.cell("options")) if listed else Options()
        if inside is False or (listed and not inside):
            return options, ""
        if isinstance(text := question.cell("question"), str):
            rest, found = split_question(tidy(text))
            if rest and options.texts:
                return options, rest if len(found.texts) == len(options.texts) else ""
            # Lettered lines may as well be a part of the question, unless the key is one of those letters.
            is_said = inside and self.recipe.keys.written_as not in (None, KeyReading.LETTER)
            if rest and found.texts and (is_said or all(map(letter_in, key_parts(key, found)))):
                return found, rest
        return options, ""

    def _origin(self, name: str, said: str) -> Origin:
        return origin_of(name, said, self.names, self.table.placeholders)

    def _joined(self, row: Row, ons: list[Origin], homes: dict[str, Home]) -> Row:
        cells, names = dict(row.cells), dict(row.names)
        for join, joined, on in zip(self.recipe.joins, self.joined, ons, strict=True):
            if not (found := joined.find(tidy(on.value(row)))):
                continue
            if join.into:
                whole = {found.row.names[key]: cell for key, cell in found.row.cells.items()}
                cells.setdefault(column_key(join.into), whole)
                names[column_key(join.into)] = join.into
                continue
            for key, cell in found.row.cells.items():
                if key not in self.table.names and key != column_key(join.to):
                    cells[key], names[key] = cell, found.row.names[key]
                    homes[key] = Home(found.file, found.row.number, (names[key],))
        return Row(row.number, cells, names)


_Part = tuple[Mapping[str, object], dict[str, tuple[str | int, ...]]]  # its cells, and their paths in the row


def _decoded(row: Row, empty: Sequence[str], classes: Mapping[str, list[str]], keys: Sequence[str]) -> Row:
    """With nothing in the cells that stand for nothing, and with names for the numbers of classes."""
    # An option that is the key is meant: the answer may well be "nan".
    meant = [row.text(column).strip().casefold() for column in keys]
    cells = {key: None if cell in empty and key not in meant else cell for key, cell in row.cells.items()}
    for column, names in classes.items():
        if (number := whole_number(cells.get(column))) is not None and 0 <= number < len(names):
            cells[column] = names[number]
    return Row(row.number, cells, row.names)


def _elements(row: Row, column: str) -> list[object]:
    cell = cell_of(row, column_key(column))
    cell = parse_list(cell) if isinstance(cell, str) else cell
    return cell if isinstance(cell, list) else []


def _objects(row: Row, column: str) -> list[dict[str, object]]:
    return [each if isinstance(each, dict) else {} for each in _elements(row, column)]


def _listed(row: Row, column: str) -> Iterator[_Part]:
    typed = row.names.get(column_key(column), column)
    for position, each in enumerate(_objects(row, column)):
        yield each, {name: (typed, position, name) for name in each}


def _turns(row: Row, said: Conversation) -> Iterator[_Part]:
    """Each question with the turn that answers it. One that nobody answers has an empty answer."""
    typed, turns = row.names.get(column_key(said.column), said.column), _objects(row, said.column)
    texts = [_spoken(turn.get(said.text)) for turn in turns]
    roles = [tidy(turn.get(said.role)).lower() for turn in turns]
    numbers = count(1)
    for position, text in enumerate(texts):
        if roles[position] in said.answers and roles[position - 1] not in (
            *said.asks,
            *said.answers,
            "system",
        ):
            yield {"question": "", "answer": text}, {}  # the turn before it has a role that we do not know
        if roles[position] not in said.asks:
            continue
        # Where one turn has several images, its text may say which is which.
        is_numbered = text.count("<image>") > 1
        marks = [next(numbers) for _ in range(text.count("<image>"))]
        for mark in marks:
            text = _IMAGE_MARK.sub(f" <image {mark}> " if is_numbered else " ", text, count=1)
        if roles[position + 1 : position + 2] and roles[position + 1] in said.answers:
            yield (
                {"question": text, "answer": texts[position + 1]},
                {"question": (typed, position, said.text), "answer": (typed, position + 1, said.text)},
            )
        else:
            yield {"question": text, "answer": ""}, {"question": (typed, position, said.text)}


def _spoken(content: object) -> str:
    """A turn's text, which may be a list of parts."""
    if isinstance(content, list):
        return "\n".join(filter(None, (tidy(p.get("text") if isinstance(p, dict) else p) for p in content)))
    return tidy(content)
