"""Turns the mends of one table's questions into edits of rows, without harm to the questions beside them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from pixelproof.formats.editing.edits import DROP, InexpressibleError
from pixelproof.formats.reading.choices import tidy
from pixelproof.formats.reading.columns import Origin, cell_of
from pixelproof.formats.reading.fields import FieldReader
from pixelproof.formats.reading.image_cells import row_named, tidy_index
from pixelproof.formats.reading.questions import Home, Question, QuestionTable
from pixelproof.formats.tables import column_key
from pixelproof.formats.writeback.keys import home_of
from pixelproof.formats.writeback.questions import Content, Mend, QuestionEditor, content_of

KEY_COLUMN = "answer"  # for the first labels of a table that has no column of keys
NOT_THERE = "the kept table does not hold it"
_IMAGE_MARK = "<image>"


class Place(NamedTuple):
    file: str
    row: int


@dataclass
class RowChange:
    """The edits that are made together or not at all."""

    position: int  # among the table's rows, from 0
    mends: list[Mend] = field(default_factory=list)
    cells: dict[Home, object] = field(default_factory=dict)
    reads: list[Content] = field(default_factory=list)  # its questions afterwards; none if the row is dropped
    lacking: dict[str, str] = field(default_factory=dict)  # by id: what of a ruling is not written


def with_key_column(table: QuestionTable) -> QuestionTable:
    if table.key_field in table.origins[0]:
        return table
    recipe = table.recipe.replace(fields=table.recipe.fields | {"answer": KEY_COLUMN})
    names = {KEY_COLUMN: KEY_COLUMN, **table.table.names}
    return replace(table, table=replace(table.table, names=names), recipe=recipe)


def rows_of(table: QuestionTable) -> Iterator[tuple[Place, list[Question]]]:
    for place, questions in groupby(table.questions(), attrgetter("file", "number")):
        yield Place(*place), list(questions)


class RowPlanner:
    """Making one reads the table. `refused` then says, by id, why a mend cannot be written at all."""

    def __init__(
        self, table: QuestionTable, mends: Mapping[Place, Sequence[Mend]], tick: Callable[[], None]
    ) -> None:
        self._table, self._fields = table, FieldReader(table, task="")
        self._sample_key: object = ""
        self._joined: Counter[Place] = Counter()  # how many questions take their key from each joined row
        self._borrowers: dict[str, list[tuple[Place, str]]] = defaultdict(list)  # of each row's image
        self.refused = {mend.id: NOT_THERE for each in mends.values() for mend in each}
        touched = {}
        for position, (place, questions) in enumerate(rows_of(table)):
            tick()
            self._note(place, questions)
            if place in mends:
                touched[place] = position, questions
        self.changes = {place: self._change(*row, mends[place]) for place, row in touched.items()}
        self._lenders = {place: questions[0] for place, (_, questions) in touched.items() if self._borrowers}

    def handed_on(self, changes: Mapping[Place, RowChange]) -> dict[Home, object]:
        """Where other rows borrow a dropped row's image, the first of them gets it, and the others name that one."""
        cells: dict[Home, object] = {}
        gone = {place for place, change in changes.items() if not change.reads}
        for lender in (self._lenders[place] for place in gone.intersection(self._lenders)):
            index = tidy_index(lender.row.text(self._table.recipe.images.of_row))
            heirs = [each for each in self._borrowers.get(index, ()) if each[0] not in gone]
            for place, _ in heirs:
                path = home_of(self._table, lender, lender.origins["image"].columns[0]).path
                cells[Home(*place, path)] = lender.cell("image") if place == heirs[0][0] else heirs[0][1]
        return cells

    def _note(self, place: Place, questions: list[Question]) -> None:
        first, of_row = questions[0], self._table.recipe.images.of_row
        if self._sample_key == "" and tidy(key := first.cell(self._table.key_field)):
            self._sample_key = key
        if self._table.joined:
            self._joined.update(each for question in questions for each in self._joined_rows(question))
        if of_row and (index := row_named(first.cell("image"))):
            self._borrowers[index].append((place, tidy_index(first.row.text(of_row))))

    def _joined_rows(self, question: Question) -> set[Place]:
        homes = self._homes(question, ("question", "options", "answer", "accepted_answers"))
        return {Place(home.file, home.row) for home in homes if home.file != question.file}

    def _homes(self, question: Question, fields: Sequence[str]) -> set[Home]:
        columns = (each for name in fields for each in question.origins.get(name, Origin()).sources)
        return {
            home_of(self._table, question, each if each in self._table.names else each.partition(".")[0])
            for each in columns
        }

    def _change(self, position: int, questions: list[Question], mends: Sequence[Mend]) -> RowChange:
        change, own = RowChange(position), {}
        reads = {each.part: content_of(self._fields, each) for each in questions}
        by_part = {mend.part: mend for mend in mends if mend.part < len(questions)}
        editors = {
            n: QuestionEditor(self._table, self._fields, questions[n], self._sample_key) for n in by_part
        }
        by_part = {part: mend for part, mend in by_part.items() if editors[part].is_of(mend)}
        dropped = {part for part, mend in by_part.items() if not mend.final}
        edits = {}
        for part, mend in by_part.items():
            try:
                if mend.final:
                    edits[part] = editors[part].edits(mend)
                own[part] = edits[part].cells if mend.final else self._dropping(questions, part, dropped)
            except InexpressibleError as error:
                self.refused[mend.id] = str(error)
        for part, cells in own.items():
            if self._is_shared(questions, part, own):
                self.refused[by_part[part].id] = "another question shares the cell, and was not ruled alike"
                continue
            del self.refused[(mend := by_part[part]).id]
            change.mends.append(mend)
            change.cells |= cells
            if part in edits:
                reads[part], change.lacking[mend.id] = edits[part].reads, edits[part].lacking
            else:
                del reads[part]
        change.reads = list(reads.values())
        if self._table.recipe.conversation and reads:
            self._keep_image_marks(questions, list(reads), change.cells)
        return change

    def _dropping(self, questions: list[Question], part: int, dropped: set[int]) -> dict[Home, object]:
        question, recipe = questions[part], self._table.recipe
        homes = [Home(*place, ()) for place in self._joined_rows(question) if self._joined[place] == 1]
        if len(dropped) == len(questions):
            homes.append(Home(question.file, question.number, ()))
        elif recipe.each or recipe.conversation:
            inside = (home for home in question.homes.values() if len(home.path) > 2)
            homes += (home._replace(path=home.path[:2]) for home in inside)
        else:
            raise InexpressibleError("its row also holds questions that stay")
        return dict.fromkeys(homes, DROP)

    def _is_shared(self, questions: list[Question], part: int, own: Mapping[int, dict[Home, object]]) -> bool:
        changed = {home: cell for home, cell in own[part].items() if cell is not DROP}
        if any(self._joined[Place(home.file, home.row)] > len(questions) for home in changed):
            return True
        return any(
            own.get(other.part, {}).get(home) != changed[home]
            for other in questions
            if other.part != part
            for home in self._homes(other, list(other.origins)).intersection(changed)
        )

    def _keep_image_marks(
        self, questions: list[Question], kept: list[int], cells: dict[Home, object]
    ) -> None:
        """A conversation shows its image where a turn says <image>, which a rewrite or a drop must not lose."""
        lost = 0
        for question in questions:
            if not (home := question.homes.get("question")):
                continue
            if not isinstance(said := cell_of(question.row, column_key(".".join(map(str, home.path)))), str):
                continue
            now = str(cells.get(home, said)) if question.part in kept else ""
            lost += said.count(_IMAGE_MARK) - now.count(_IMAGE_MARK)
            if lost > 0 and now:
                at_end = said.rstrip().endswith(_IMAGE_MARK)
                cells[home] = now + f"\n{_IMAGE_MARK}" * lost if at_end else f"{_IMAGE_MARK}\n" * lost + now
                lost = 0
