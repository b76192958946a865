"""The cells that must change for one question of a source to read as it was ruled."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from pixelproof.errors import InputError
from pixelproof.formats.editing.edits import InexpressibleError
from pixelproof.formats.reading.choices import read_options, split_question, tidy
from pixelproof.formats.reading.columns import Origin, cell_of
from pixelproof.formats.reading.fields import FieldReader, RowState
from pixelproof.formats.reading.lists import parse_list
from pixelproof.formats.reading.problems import quoted
from pixelproof.formats.reading.questions import Home, Question, QuestionTable
from pixelproof.formats.tables import Row, as_text, parse_json
from pixelproof.formats.writeback.keys import (
    holds_votes,
    home_of,
    in_words_of,
    list_like,
    typed_like,
    write_key,
)
from pixelproof.formats.writeback.wording import relisted, reworded
from pixelproof.vlm.prompts import IMAGE_REFERENCE


class Content(NamedTuple):
    question: str
    options: tuple[str, ...]
    accepted: tuple[str, ...]  # the answer, then any others that are right

    @property
    def answer(self) -> str:
        return self.accepted[0]

    def reads_as(self, other: "Content") -> bool:
        return self._gist == other._gist

    @property
    def _gist(self) -> tuple[str, list[str], str]:
        return tidy(self.question), sorted(filter(None, map(tidy, self.options))), tidy(self.answer)


@dataclass(frozen=True)
class Mend:
    """What rulings have made of one question of the source."""

    id: str
    file: str
    row: int
    part: int
    recorded: Content
    final: Content | None  # None if it is to be dropped
    reason: str = ""
    image: str = ""  # the SHA-256 of its first image
    doubt: str = ""  # why it is dropped, where that follows from a ruling on something else

    @property
    def kind(self) -> str:
        if not self.final:
            return "dropped"
        if self.final[:2] != self.recorded[:2]:
            return "rewritten"
        return "corrected" if self.recorded.answer else "labelled"

    @property
    def in_words(self) -> str:
        if not self.final:
            return f"It is left out: {self.doubt}." if self.doubt else "It is invalid."
        right = " or ".join(map(quoted, self.final.accepted))
        if self.kind != "rewritten":
            was = self.recorded.answer
            return f"The answer is {right}" + (
                f", not {quoted(was)}." if was not in ("", *self.final.accepted) else "."
            )
        options = f" ({' | '.join(self.final.options)})" * (self.final.options != self.recorded.options)
        return f"It now asks {self.final.question!r}{options}, and the answer is {right}."


class QuestionEdits(NamedTuple):
    cells: dict[Home, object]
    reads: Content  # afterwards
    lacking: str  # what of the ruling the source cannot hold


def content_of(fields: FieldReader, question: Question) -> Content:
    """As an import would read it, but without a look at its images."""
    cells = {name: origin.value(question.row) for name, origin in question.origins.items()}
    state = RowState(question, cells, {"extra": {}, "options": ()})
    for step in fields.steps:
        with suppress(InputError):  # a defective row keeps what could be read
            step(state)
    read = state.fields
    accepted = dict.fromkeys([read.get("answer", ""), *read.get("accepted_answers", ())])
    return Content(read.get("question", ""), tuple(read["options"]), tuple(accepted))


class QuestionEditor:
    def __init__(
        self, table: QuestionTable, fields: FieldReader, question: Question, sample_key: object
    ) -> None:
        """`sample_key` is another row's, which shows how to write a first label."""
        self._table, self._fields, self._question, self._sample_key = table, fields, question, sample_key
        self._cells: dict[Home, object] = {}

    def edits(self, mend: Mend) -> QuestionEdits:
        """For a question that stays. Raises InexpressibleError."""
        assert mend.final
        was, wanted = self._content, self._in_source_terms(mend.final, mend.recorded)
        if not wanted.options:
            wanted = wanted._replace(accepted=(in_words_of(was.answer, wanted.answer), *wanted.accepted[1:]))
        if mend.final.question != mend.recorded.question:
            self._reword(was.question, wanted.question)
        if mend.final.options != mend.recorded.options:
            self._relist(was.options, wanted.options)
        lacking = self._rekey(wanted)
        if not self._content.reads_as(wanted):
            raise InexpressibleError("its row would not be read back as it was ruled")
        return QuestionEdits(self._cells, wanted, lacking)

    def is_of(self, mend: Mend) -> bool:
        return self._content.reads_as(self._in_source_terms(mend.recorded, mend.recorded))

    @property
    def _content(self) -> Content:
        return content_of(self._fields, self._question)

    def _in_source_terms(self, content: Content, recorded: Content) -> Content:
        """The import numbers a row's images from 1 and without gaps, which the source may not."""

        def numbers(each: Content) -> list[str]:
            return [number for _, number in IMAGE_REFERENCE.findall(" ".join([each.question, *each.options]))]

        theirs = dict(zip(numbers(recorded), numbers(self._content), strict=False))

        def renumbered(text: str) -> str:
            return IMAGE_REFERENCE.sub(lambda m: m[0].replace(m[2], theirs.get(m[2], m[2])), text)

        options, accepted = (tuple(map(renumbered, each)) for each in content[1:])
        return Content(renumbered(content.question), options, accepted)

    def _reword(self, old: str, new: str) -> None:
        for field in ("question", "hint"):
            if column := self._column(field):
                cell = cell_of(self._question.row, column)
                text = new if tidy(cell) == old else isinstance(cell, str) and reworded(cell, old, new)
                if text:
                    return self._set(column, text)
        raise InexpressibleError("the words that were rewritten lie in no one cell")

    def _relist(self, old: Sequence[str], new: Sequence[str]) -> None:
        question = self._question
        if self._table.options(question, self._table.key(question))[1] and (
            asked := self._column("question")
        ):
            text = as_text(question.cell("question"))
            self._set(asked, relisted(text, split_question(tidy(text))[1].texts, new))
            if not read_options(question.cell("options")).texts:
                return
        columns = question.origins.get("options", Origin()).columns
        if len(columns) == 1:
            self._relist_in(columns[0], old, new)
        elif len(columns) < max(len(new), 1):
            raise InexpressibleError(f"the table has no columns for {len(new)} options")
        else:
            self._fill(columns, new)

    def _relist_in(self, column: str, old: Sequence[str], new: Sequence[str]) -> None:
        cell = _parsed(cell_of(self._question.row, column))
        if isinstance(cell, dict):
            if len(cell) < len(new):
                raise InexpressibleError(f"its row has no places for {len(new)} options")
            self._fill([f"{column}.{name.casefold()}" for name in cell], new)
        elif cell is None or cell == []:
            self._set(column, list(new))
        elif isinstance(cell, list) or not tidy(cell) or parse_list(tidy(cell)) is not None:
            self._set(column, list_like(cell, list(new)))
        else:
            self._set(column, relisted(as_text(cell), old, new))

    def _fill(self, columns: Sequence[str], options: Sequence[str]) -> None:
        for column, option in zip(columns, [*options, *[""] * len(columns)], strict=False):
            if tidy(cell := cell_of(self._question.row, column)) != option:
                self._set(column, typed_like(cell, option))

    def _rekey(self, wanted: Content) -> str:
        """Returns what is lacking."""
        answer, *others = wanted.accepted
        if self._content.answer == answer and set(self._content.accepted) == set(wanted.accepted):
            return ""
        listing = self._column("accepted_answers") if self._table.key_field == "answer" else ""
        listed = cell_of(self._question.row, listing) if listing else None
        try:
            self._write_key(answer, () if listing else others)
        except InexpressibleError as error:
            if not others:
                raise
            self._write_key(answer, ())
            return self._unaccepted(wanted, str(error))
        if holds_votes(listed):
            return (
                "Its list of the answers that people gave stays as it is, and a scorer may go by that list."
            )
        if listing and (others or tidy(listed) not in ("", "[]")):
            self._set(listing, list_like([] if listed is None else listed, list(wanted.accepted)))
        return self._unaccepted(wanted, "its key cannot list them")

    def _unaccepted(self, wanted: Content, why: str) -> str:
        lacking = [quoted(each) for each in wanted.accepted if each not in self._content.accepted]
        return f"Also right: {', '.join(lacking)}. That cannot be written, as {why}." if lacking else ""

    def _write_key(self, answer: str, others: Sequence[str]) -> None:
        if not others and self._content.answer == answer and len(self._content.accepted) == 1:
            return
        question, column = self._question, self._column(self._table.key_field)
        if column and not tidy(question.cell(self._table.key_field)):
            question = _with_cell(question, column, self._sample_key)
        if (written := write_key(self._table, question, answer, others)).cell != cell_of(
            self._question.row, column
        ):
            self._set(column, written.cell)

    def _column(self, field: str) -> str:
        """Empty unless the field is read from one column."""
        columns = self._question.origins.get(field, Origin()).columns
        return columns[0] if len(columns) == 1 else ""

    def _set(self, column: str, cell: object) -> None:
        self._cells[home_of(self._table, self._question, column)] = cell
        self._question = _with_cell(self._question, column, cell)


def _with_cell(question: Question, column: str, cell: object) -> Question:
    """`column` may be a path into a nested one, whose whole cell must then show the change too."""
    cells = {**question.row.cells, column: cell}
    outer, _, name = column.rpartition(".")
    if isinstance(around := outer and _parsed(cell_of(question.row, outer)), dict):
        cells[outer] = {each: cell if each.casefold() == name else part for each, part in around.items()}
    names = {column: column, outer: outer, **question.row.names}
    return replace(question, row=Row(question.row.number, cells, names))


def _parsed(cell: object) -> object:
    """A CSV holds what is nested as JSON text."""
    if isinstance(cell, str) and cell.lstrip().startswith("{"):
        with suppress(ValueError):
            return parse_json(cell)
    return cell
