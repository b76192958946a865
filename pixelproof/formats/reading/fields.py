"""Everything in a row but its images."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pixelproof import answers
from pixelproof.answers import Kind
from pixelproof.errors import InputError
from pixelproof.formats.reading import choices
from pixelproof.formats.reading.choices import Options, tidy, whole_number
from pixelproof.formats.reading.columns import Origin
from pixelproof.formats.reading.companions import Annotations
from pixelproof.formats.reading.details import DETAILS, JUDGEMENTS, json_object, texts_in
from pixelproof.formats.reading.keys import KeyReading, read_key
from pixelproof.formats.reading.layouts import Layout, SourceTable
from pixelproof.formats.reading.lists import parse_list
from pixelproof.formats.reading.problems import quoted
from pixelproof.formats.reading.sources import Source
from pixelproof.formats.reading.survey import ROTATION, KeyCells, Survey
from pixelproof.formats.tables import Row, as_json

_MAX_LENGTH = {"id": 245, "task": 200}  # an id leaves room for the number that a repeat gets
_EXPORT_ONLY = {
    *("licence", "credit", "not_for_training", "metric", "verification", "messages", "prompt", "completion"),
    *("index", "category", "image_path", "more_image_sha256", *JUDGEMENTS),
}
_READERS = DETAILS | JUDGEMENTS
_SELECT_ALL = re.compile(r"\b(?:select|choose|check|tick|mark) all\b|\ball that apply\b", re.IGNORECASE)


class UnstorableError(InputError):
    """The row cannot be kept, not even as a defective one."""


class HiddenAnswerError(UnstorableError):
    pass


@dataclass
class RowState:
    """A row on its way to becoming a record."""

    row: Row
    cells: dict[str, object]  # by field
    fields: dict[str, Any]  # the record's
    warnings: list[str] = field(default_factory=list)


class FieldReader:
    """Each of its `steps` adds to a row's fields, or raises InputError for a defect."""

    def __init__(
        self,
        source: Source,
        table: SourceTable,
        origins: Mapping[str, Origin],
        *,
        task: str,
        survey: Survey | None = None,
    ) -> None:
        self._task, self._split, self._is_export = task, table.split, table.is_export
        self._layout = None if table.is_export else table.layout  # ours have none of the layouts' quirks
        self._annotations = Annotations(source, table)
        self._survey, self.keys = survey or Survey(), KeyCells(table, origins)
        self._used = {column for origin in origins.values() for column in origin.columns}
        self._used |= _EXPORT_ONLY if table.is_export else set()
        self._by_subject = table.is_nameless and not table.is_export
        # As in DocVQA and TextVQA.
        self._lists_accepted = self.keys.field == "accepted_answers" or self.keys.column.lower() == "answers"
        self.steps = (self._details, self._names, self._answer, self._question)

    def _question(self, state: RowState) -> None:
        cell = state.cells["question"]
        if isinstance(cell, list | dict):
            raise UnstorableError("the question is nested JSON, not text")
        question, hint = tidy(cell), tidy(state.cells.get("hint"))
        state.fields["question"] = f"Hint: {hint}\n{question}" if hint else question
        if not question:
            raise InputError("the question is empty")

    def _details(self, state: RowState) -> None:
        row, cells, extra = state.row, state.cells, state.fields["extra"]
        for key, cell in row.cells.items():
            if key not in self._used and cell not in (None, ""):
                nested = json_object(cell) if key == "extra" else None
                extra |= {row.names[key]: as_json(cell)} if nested is None else nested
        if self._is_export:
            cells = cells | {name: row.cells.get(name) for name in JUDGEMENTS}
        elif self._split:
            extra.setdefault("split", self._split)
        for name, cell in cells.items():
            if name in _READERS and cell not in (None, ""):
                if (value := _READERS[name](cell)) is None:
                    extra[name] = as_json(cell)
                    if name in ("precision", "tolerance"):  # they change what counts as right
                        state.warnings.append(f"the {name} {quoted(tidy(cell))} is not one; kept as a column")
                else:
                    state.fields[name] = value

    def _names(self, state: RowState) -> None:
        row, cells, fields = state.row, state.cells, state.fields
        subject = self._by_subject and "task" not in cells and tidy(row.cells.get("subject"))[:200]
        fields["id"], fields["task"] = tidy(cells.get("id")), tidy(cells.get("task")) or subject or self._task
        for name, limit in _MAX_LENGTH.items():
            if len(fields[name]) > limit:
                raise UnstorableError(f"the {name} has over {limit} characters")
        index = whole_number(row.cells.get("index")) if self._survey.rotated else None
        if index is not None and index % ROTATION in self._survey.rotated:
            fields.setdefault("scene_id", str(index % ROTATION))
        if self._layout == Layout.ACTIVEVISION:
            image = posixpath.basename(tidy(cells.get("image")))
            if annotation := self._annotations.of(fields["task"], fields["id"], image):
                fields["extra"]["annotation"] = annotation

    def _answer(self, state: RowState) -> None:
        fields, key = state.fields, state.cells[self.keys.field]
        fields["answer"] = tidy(key)  # a defective row keeps its key as typed
        options, question = self.keys.options(state.row)
        if question:
            state.cells["question"] = question
        accepted = self._accepted(state, key, options)
        # In VQAv2, people's most frequent answer may well be "?" or "nan".
        if self.keys.is_hidden(key, options) and set(accepted) <= {tidy(key)}:
            raise HiddenAnswerError(f"the answer is hidden ({quoted(tidy(key))})")
        is_lost = not (fields["answer"] or self._is_export)
        if accepted and (is_lost or self._lists_accepted or self._is_written_list(state, key, options)):
            key = max(accepted, key=accepted.count)
        if options.texts:
            options = self._as_in_the_column(state, key, options)
            self._choice(state, key, options)
            # An export's accepted answers are texts, also where its key is a letter.
            texts = options.texts if self._is_export else ()
            accepted = [each if each in texts else self._named(each, options)[0][0] for each in accepted]
        else:
            self._open_answer(state, key)
        if len(accepted) > 1 or set(accepted) - {fields["answer"]}:
            fields["accepted_answers"] = tuple(accepted)

    def _as_in_the_column(self, state: RowState, key: object, options: Options) -> Options:
        """Letters that options start with are labels only if most rows have them: "B. subtilis" is a name."""
        tally, is_asked = self._survey.keys, self.keys.asked is KeyReading.LETTER
        if not options.own_letters or (2 * tally.self_lettered > tally.rows and not is_asked):
            return options
        placed = replace(options, by_place=True)
        ours, other = placed.lettered(tidy(key)), options.lettered(tidy(key))
        if self._survey.reading is KeyReading.LETTER and ours and other and ours != other and not is_asked:
            state.warnings.append(
                f"the options start with letters, but the answer {quoted(tidy(key))} was read as a position: "
                f"{quoted(ours)}, not {quoted(other)}"
            )
        return placed

    def _accepted(self, state: RowState, key: object, options: Options) -> list[str]:
        """The answers that the source accepts, with their repeats. Empty where it has no such list."""
        if self._is_export and (earlier := texts_in(state.fields["extra"].pop("accepted_answers", None))):
            return list(earlier)  # version 0.2 kept them among the extra columns
        is_list = self._lists_accepted or self._is_written_list(state, key, options)
        cell = key if is_list else state.cells.get("accepted_answers")
        if (listed := texts_in(cell)) is None:
            raise InputError("the accepted answers are not a list of texts")
        return list(listed)

    def _is_written_list(self, state: RowState, key: object, options: Options) -> bool:
        """Whether the key is a list of quoted texts inside a cell, as MMMU writes its accepted answers."""
        if self._is_export or options.texts or state.fields.get("answer_kind") in (Kind.SEQUENCE, Kind.SET):
            return False
        return isinstance(key, str) and key.startswith(("['", '["')) and bool(parse_list(key))

    def _open_answer(self, state: RowState, key: object) -> None:
        fields = state.fields
        kind = fields.get("answer_kind")
        if kind in (Kind.CHOICE, Kind.MULTIPLE):
            del fields["answer_kind"]
            raise InputError(f"the answer's kind is {kind}, but the row has no options")
        if self.keys.asked not in (None, KeyReading.TEXT) and not self._survey.keys.rows:
            raise InputError(f"the answers are {self.keys.asked}, but no row has options")
        if kind in (Kind.SEQUENCE, Kind.SET) and isinstance(key, str) and not self._is_export:
            key = parse_list(key) or key
        fields["answer"] = choices.read_answer(key, Options())
        is_words = (
            isinstance(key, list) and len(key) > 1 and any(re.search(r"[^\W\d]{2}", tidy(e)) for e in key)
        )
        if is_words and not kind and "accepted_answers" not in state.cells:
            state.warnings.append(
                f"the answer is a list, and was read as the one answer {quoted(fields['answer'])}; "
                f"if each item is accepted, use --map accepted_answers={self.keys.column}"
            )

    def _choice(self, state: RowState, key: object, options: Options) -> None:
        fields, reading = state.fields, self._survey.reading
        is_multiple = fields.get("answer_kind") == Kind.MULTIPLE
        # A blank in a list stays where keys count places, so that a model's letter means what the key's does.
        keeps_blanks = self._is_export or (reading != KeyReading.TEXT and not options.by_letter)
        fields["options"] = texts = options.places if keeps_blanks else options.texts
        fields["answer_kind"] = (Kind.MULTIPLE if is_multiple else Kind.CHOICE).value
        if options.by_letter and texts != options.places:
            fields["extra"]["option_letters"] = "".join(options.by_letter).upper()
        if "" in texts and not self._is_export:
            state.warnings.append("an option is blank; it keeps its place")
        if key is None or not fields["answer"]:
            raise InputError("the answer is empty")
        if self._is_export and reading == KeyReading.TEXT:  # it holds the answer as we store it
            stored = answers.Target(answers.AnswerForm(fields["answer_kind"], texts), (tidy(key),))
            if stored.is_possible or fields.get("defect"):
                return
        named, warning = self._named(key, options)
        state.warnings += [warning] if warning else []
        # Were only the rows with several right options shown so, the form would give part of the answer away.
        asks_for_all = self._survey.keys.has_several and _SELECT_ALL.search(tidy(state.cells["question"]))
        if len(named) > 1 or is_multiple or asks_for_all:
            fields["answer"], fields["answer_kind"] = answers.joined(named, texts), Kind.MULTIPLE.value
        else:
            fields["answer"] = named[0]

    def _named(self, key: object, options: Options) -> tuple[list[str], str]:
        strict = self._survey.strict and not self._is_export  # an export may have been edited by hand
        return read_key(key, options, self._survey.reading, strict=strict)
