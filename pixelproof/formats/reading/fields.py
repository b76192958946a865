"""Everything in a row but its image."""

import posixpath
from collections.abc import Mapping
from typing import Any

from pixelproof.answers import Kind
from pixelproof.errors import InputError
from pixelproof.formats.reading import choices
from pixelproof.formats.reading.choices import tidy
from pixelproof.formats.reading.columns import Origin
from pixelproof.formats.reading.companions import Annotations
from pixelproof.formats.reading.details import DETAILS, JUDGEMENTS, json_object
from pixelproof.formats.reading.layouts import Layout, SourceTable
from pixelproof.formats.reading.lists import parse_list
from pixelproof.formats.reading.sources import Source
from pixelproof.formats.tables import Row, as_json

_MAX_LENGTH = {"id": 245, "task": 200}  # an id leaves room for the number that a repeat gets
_EXPORT_ONLY = {"licence", "credit", "not_for_training", "messages", "index", "category", *JUDGEMENTS}
_EXPORT_ONLY |= {
    "images",
    "more_images",
    "more_images_file_names",
    "more_image_sha256",
    "image_path",
    "prompt",
}
_EXPORT_ONLY |= {"accepted_answers", "added_answers", "left_out", "completion"}
_READERS = DETAILS | JUDGEMENTS


class FieldReader:
    """Each of its `steps` takes a row, its cells by field, and the record's fields, to which it adds."""

    def __init__(
        self, source: Source, table: SourceTable, origins: Mapping[str, Origin], *, task: str
    ) -> None:
        self._task, self._split, self._is_export = task, table.split, table.is_export
        self._layout = None if table.is_export else table.layout  # ours have none of the layouts' quirks
        self._annotations = Annotations(source, table)
        self._used = {column for origin in origins.values() for column in origin.columns}
        self._used |= _EXPORT_ONLY if table.is_export else set()
        # As in DocVQA and TextVQA. In any other column, a list is one answer of several parts.
        self._several = "answer" in origins and origins["answer"].columns == ("answers",)
        self.steps = (self._question, self._details, self._names, self._answer)

    def _question(self, row: Row, cells: dict[str, object], fields: dict[str, Any]) -> None:
        if isinstance(cells["question"], list | dict):
            raise InputError("the question is nested JSON, not text")
        if not (question := tidy(cells["question"])):
            raise InputError("the question is empty")
        hint = "hint" in cells and tidy(cells["hint"])
        fields["question"] = f"Hint: {hint}\n{question}" if hint else question

    def _details(self, row: Row, cells: dict[str, object], fields: dict[str, Any]) -> None:
        extra = fields["extra"]
        for key, cell in row.cells.items():
            if key not in self._used and cell not in (None, ""):
                nested = json_object(cell) if key == "extra" else None
                extra |= {row.names[key]: as_json(cell)} if nested is None else nested
        if self._is_export:
            cells = cells | {field: row.cells.get(field) for field in JUDGEMENTS}
        elif self._split:
            extra.setdefault("split", self._split)
        for field, cell in cells.items():
            if field in _READERS and cell not in (None, ""):
                if (value := _READERS[field](cell)) is None:
                    extra[field] = as_json(cell)
                else:
                    fields[field] = value

    def _names(self, row: Row, cells: dict[str, object], fields: dict[str, Any]) -> None:
        fields["id"], fields["task"] = tidy(cells.get("id")), tidy(cells.get("task")) or self._task
        for field, limit in _MAX_LENGTH.items():
            if len(fields[field]) > limit:
                raise InputError(f"the {field} has over {limit} characters")
        if self._layout == Layout.ACTIVEVISION:
            image = posixpath.basename(tidy(cells["image"]))
            if annotation := self._annotations.of(fields["task"], fields["id"], image):
                fields["extra"]["annotation"] = annotation

    def _answer(self, row: Row, cells: dict[str, object], fields: dict[str, Any]) -> None:
        options, cell = choices.read_options(cells.get("options")), cells.get("answer")
        if self._layout == Layout.VLMEVALKIT and isinstance(cell, str) and cell.startswith("['"):
            listed: object = parse_list(cell) or [cell]
        else:
            listed = self._several and (parse_list(cell) if isinstance(cell, str) else cell)
        if listed and isinstance(listed, list) and not any(isinstance(each, list | dict) for each in listed):
            # The answers that the benchmark accepts, of which ours is the commonest.
            accepted = [tidy(each) for each in listed]
            fields["extra"]["accepted_answers"], cell = accepted, max(accepted, key=accepted.count)
        fields["options"] = options.texts
        if "answer_index" in cells:
            fields["answer"] = choices.answer_at(cells["answer_index"], options)
        else:
            fields["answer"] = choices.read_answer(cell, options)
        if options.texts:
            fields["answer_kind"] = Kind.CHOICE.value
        elif fields.get("answer_kind") == Kind.CHOICE:
            raise InputError("the answer's kind is choice, but the row has no options")
