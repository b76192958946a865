"""Everything in a question but its images."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from typing import Any

from pixelproof import answers
from pixelproof.answers import Kind
from pixelproof.errors import InputError
from pixelproof.formats.reading import choices
from pixelproof.formats.reading.arrays import LargeArray
from pixelproof.formats.reading.choices import Options, tidy, whole_number
from pixelproof.formats.reading.details import DETAILS, JUDGEMENTS, json_object, texts_in
from pixelproof.formats.reading.keys import (
    COMMA_NUMBER,
    is_coordinates,
    is_hidden,
    is_quoted_list,
    marked_answers,
    read_key,
)
from pixelproof.formats.reading.lists import parse_list
from pixelproof.formats.reading.problems import quoted
from pixelproof.formats.reading.questions import Question, QuestionTable
from pixelproof.formats.recipes import KeyReading
from pixelproof.formats.tables import as_json

_MAX_LENGTH = {"id": 245, "task": 200}  # an id leaves room for the number that a repeat gets
_EXPORT_ONLY = {
    *("licence", "credit", "not_for_training", "metric", "messages", "prompt", "completion"),
    *("index", "category", "image_path", "more_image_sha256", "verification", *JUDGEMENTS),
}
_READERS = DETAILS | JUDGEMENTS
# These change what counts as right, so a value that does not fit cannot be set aside.
_WANTED = {
    "precision": "a number of decimals",
    "tolerance": "a share such as 0.05",
    "answer_kind": f"one of {', '.join(Kind)} (points and boxes are not supported)",
}
_SELECT_ALL = re.compile(r"\b(?:select|choose|check|tick|mark) all\b|\ball that apply\b", re.IGNORECASE)


class UnstorableError(InputError):
    """The row cannot be kept, not even as a defective one."""


class HiddenAnswerError(UnstorableError):
    pass


@dataclass
class RowState:
    """A question on its way to becoming a record."""

    question: Question
    cells: dict[str, object]  # by field
    fields: dict[str, Any]  # the record's
    warnings: list[str] = field(default_factory=list)


class FieldReader:
    """Each of its `steps` adds to a question's fields, or raises InputError for a defect."""

    def __init__(self, reading: QuestionTable, *, task: str) -> None:
        recipe = reading.recipe
        self._reading, self._recipe, self._keys = reading, recipe, recipe.keys
        self._task, self._split, self._is_export = task, reading.table.split, recipe.exported
        self._written_as = recipe.keys.written_as or KeyReading.TEXT
        self._used = reading.columns | (_EXPORT_ONLY if recipe.exported else set())
        self.steps = (self._details, self._names, self._answer, self._question)

    def _question(self, state: RowState) -> None:
        cell = state.cells["question"]
        if isinstance(cell, list | dict):
            raise UnstorableError("the question is nested JSON, not text")
        question, hint = tidy(cell), tidy(state.cells.get("hint"))
        for unwanted in self._recipe.remove:
            question = question.replace(unwanted, "").strip()
        state.fields["question"] = f"Hint: {hint}\n{question}" if hint else question
        if not question:
            raise InputError("the question is empty")

    def _details(self, state: RowState) -> None:
        row, cells, extra = state.question.row, state.cells, state.fields["extra"]
        for key, cell in row.cells.items():
            if key not in self._used and cell not in (None, "") and not isinstance(cell, LargeArray):
                nested = json_object(cell) if key == "extra" else None
                extra |= {row.names[key]: as_json(cell)} if nested is None else nested
        if self._is_export:
            cells = cells | {name: row.cells.get(name) for name in JUDGEMENTS}
        elif self._split:
            extra.setdefault("split", self._split)
        misfit = ""
        for name, cell in cells.items():
            if name in _READERS and cell not in (None, ""):
                if (value := _READERS[name](cell)) is not None:
                    state.fields[name] = value
                else:
                    extra[name] = as_json(cell)
                    misfit = name if name in _WANTED else misfit
        if misfit:
            raise InputError(
                f"the {misfit} {quoted(tidy(cells[misfit]))} is not {_WANTED[misfit]}; "
                f"if the column means something else, use --map {misfit}="
            )

    def _names(self, state: RowState) -> None:
        question, cells, fields = state.question, state.cells, state.fields
        fields["id"], fields["task"] = tidy(cells.get("id")), tidy(cells.get("task")) or self._task
        if self._recipe.rotation and (number := whole_number(fields["id"])) is not None:
            fields.setdefault("scene_id", str(number % self._recipe.rotation))
        if fields["id"] and question.siblings > 1 and self._shares_its_id(question):
            fields["id"] += f"-{question.part + 1}"
        for name, limit in _MAX_LENGTH.items():
            if len(fields[name]) > limit:
                raise UnstorableError(f"the {name} has over {limit} characters")

    def _shares_its_id(self, question: Question) -> bool:
        if self._recipe.questions:
            return "id" not in self._recipe.questions[question.part]
        return question.homes.keys().isdisjoint(question.origins["id"].sources)

    def _answer(self, state: RowState) -> None:
        fields, key = state.fields, self._reading.key(state.question)
        fields["answer"] = tidy(key)  # a defective row keeps its key as typed
        options, question = self._reading.options(state.question, key)
        accepted, are_the_key = self._accepted(state, key, options)
        # People's most frequent answer may well be "?".
        hidden = not self._is_export and is_hidden(key, options, self._keys) and set(accepted) <= {tidy(key)}
        is_empty = not (accepted or (fields["answer"] and key != []))
        if (hidden or is_empty) and (self._keys.unlabelled or self._was_unlabelled(fields)):
            self._without_label(state)
            return
        if question:
            state.cells["question"] = question
        if hidden:
            raise HiddenAnswerError(f"the answer is hidden ({quoted(tidy(key))})")
        if accepted and (are_the_key or not (fields["answer"] or self._is_export)):
            key = max(accepted, key=accepted.count)
        if options.texts:
            if options.own_letters and not self._keys.own_letters:  # "B. subtilis" is a name
                options = replace(options, by_place=True)
            self._choice(state, key, options)
            # An export's accepted answers are texts, also where its key is a letter.
            texts = options.texts if self._is_export else ()
            accepted = [each if each in texts else self._named(each, options)[0][0] for each in accepted]
        else:
            self._open_answer(state, key)
        if len(accepted) > 1 or set(accepted) - {fields["answer"]}:
            fields["accepted_answers"] = tuple(accepted)

    def _was_unlabelled(self, fields: dict[str, Any]) -> bool:
        """An export says why it has no answer for a row, or what the row's first label is."""
        return (
            self._is_export
            and bool(fields.get("left_out") or fields.get("ruling"))
            and not fields.get("defect")
        )

    def _without_label(self, state: RowState) -> None:
        # No key can show that lettered lines in the question are its options, so the recipe must say so.
        key = "A" if self._recipe.options_in_question else "?"
        options, question = self._reading.options(state.question, key)
        if question:
            state.cells["question"] = question
        state.fields["answer"] = ""
        if options.texts:
            self._offer(state, options)
        elif (kind := state.fields.get("answer_kind")) in (Kind.CHOICE, Kind.MULTIPLE):
            raise UnstorableError(f"the answer's kind is {kind}, but the row has no options")

    def _accepted(self, state: RowState, key: object, options: Options) -> tuple[list[str], bool]:
        """The answers that the source accepts, with their repeats, and whether the key itself lists them."""
        keys = self._keys
        if self._is_export and (earlier := texts_in(state.fields["extra"].pop("accepted_answers", None))):
            return list(earlier), False  # version 0.2 kept them among the extra columns
        if isinstance(key, str) and any(mark and mark in key for mark in (keys.any_of, keys.all_of)):
            return marked_answers(tidy(key), keys), True
        is_list = self._reading.key_field == "accepted_answers" or (
            keys.lists == "accepted"
            and not options.texts
            and (isinstance(key, list) or is_quoted_list(key))
            and state.fields.get("answer_kind") not in (Kind.SEQUENCE, Kind.SET)
        )
        if (listed := texts_in(key if is_list else state.cells.get("accepted_answers"))) is None:
            raise InputError("the accepted answers are not a list of texts")
        added = state.fields.get("added_answers", ())  # an export lists them last, and they are nobody's vote
        return list(listed[: -len(added)] if added and listed[-len(added) :] == added else listed), is_list

    def _open_answer(self, state: RowState, key: object) -> None:
        fields, keys = state.fields, self._keys
        kind = fields.get("answer_kind")
        if kind in (Kind.CHOICE, Kind.MULTIPLE):
            del fields["answer_kind"]
            raise InputError(f"the answer's kind is {kind}, but the row has no options")
        is_ordered_or_not = (kind or keys.lists) in (Kind.SEQUENCE, Kind.SET)
        if is_ordered_or_not and isinstance(key, str) and key.startswith(("[", "(")) and not self._is_export:
            key = parse_list(key) or key
        if isinstance(key, list) and len(key) > 1:
            if is_ordered_or_not:
                fields.setdefault("answer_kind", keys.lists)
            elif keys.lists == "text" or kind == Kind.TEXT:
                key = tidy(key)
        elif keys.lists == "text" and is_coordinates(tidy(key)):
            fields.setdefault("answer_kind", Kind.TEXT.value)
        elif keys.commas == "decimal" and COMMA_NUMBER.fullmatch(tidy(key)):
            key = tidy(key).replace(",", ".")
        fields["answer"] = choices.read_answer(key, Options())

    def _offer(self, state: RowState, options: Options) -> None:
        fields, reading = state.fields, self._written_as
        is_multiple = fields.get("answer_kind") == Kind.MULTIPLE
        # A blank in a list stays where keys count places, so that a model's letter means what the key's does.
        keeps_blanks = self._is_export or (reading != KeyReading.TEXT and not options.by_letter)
        texts = options.places if keeps_blanks else options.texts
        if self._recipe.shuffle:
            texts = _shuffled(texts, f"{fields.get('id')} {tidy(state.cells['question'])}")
        fields["options"] = texts
        fields["answer_kind"] = (Kind.MULTIPLE if is_multiple else Kind.CHOICE).value
        if options.by_letter and len(texts) != len(options.places):
            fields["extra"]["option_letters"] = "".join(options.by_letter).upper()
        if "" in texts and not self._is_export:
            state.warnings.append("an option is blank; it keeps its place")

    def _choice(self, state: RowState, key: object, options: Options) -> None:
        self._offer(state, options)
        fields, reading = state.fields, self._written_as
        texts, is_multiple = fields["options"], fields["answer_kind"] == Kind.MULTIPLE
        if key is None or not fields["answer"]:
            raise InputError("the answer is empty")
        if self._is_export and reading == KeyReading.TEXT:  # it holds the answer as we store it
            stored = answers.Target(answers.AnswerForm(fields["answer_kind"], texts), (tidy(key),))
            if stored.is_possible or fields.get("defect"):
                return
        named, warning = self._named(key, options)
        state.warnings += [warning] if warning else []
        # Were only the rows with several right options shown so, the form would give part of the answer away.
        asks_for_all = self._keys.several and _SELECT_ALL.search(tidy(state.cells["question"]))
        if len(named) > 1 or is_multiple or asks_for_all:
            fields["answer"], fields["answer_kind"] = answers.joined(named, texts), Kind.MULTIPLE.value
        else:
            fields["answer"] = named[0]

    def _named(self, key: object, options: Options) -> tuple[list[str], str]:
        return read_key(key, options, self._written_as, strict=not self._keys.mixed)


def _shuffled(texts: tuple[str, ...], seed: str) -> tuple[str, ...]:
    """The same order at every import, whatever order the source has them in."""

    def lot(text: str) -> bytes:
        return hashlib.blake2b(f"{seed} {text}".encode(errors="replace")).digest()

    return tuple(sorted(texts, key=lot))
