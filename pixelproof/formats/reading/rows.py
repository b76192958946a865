"""Turns one table's rows into records."""

import hashlib
import posixpath
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

from pixelproof.answers import Kind
from pixelproof.errors import InputError
from pixelproof.formats.images import Picture, read_picture
from pixelproof.formats.reading import choices, companions
from pixelproof.formats.reading.choices import tidy
from pixelproof.formats.reading.details import DETAILS, JUDGEMENTS, check_storable, json_object
from pixelproof.formats.reading.image_cells import ImageCells
from pixelproof.formats.reading.layouts import Layout, Table
from pixelproof.formats.reading.lists import parse_list
from pixelproof.formats.reading.problems import Problem, quoted
from pixelproof.formats.reading.sources import Source
from pixelproof.formats.records import Record
from pixelproof.formats.tables import Row, as_json

_MAX_LENGTH = {"id": 245, "task": 200}  # an id leaves room for the number that a repeat gets
_EXPORT_ONLY = {"licence", "credit", "not_for_training", "messages", "index", "category", *JUDGEMENTS}


@dataclass(frozen=True, slots=True)
class Reading:
    """What came of one row."""

    file: str
    row: int
    record: Record | None  # None where a problem blocks it
    picture: Picture | None  # None also where an earlier row had the same file
    problems: tuple[Problem, ...]


class RowReader:
    def __init__(
        self, source: Source, table: Table, mapping: Mapping[str, str], *, task: str, scratch: IO[bytes]
    ) -> None:
        self._table, self._layout, self._task = table, table.layout, table.task or task
        self._is_export, self._split = table.is_export, table.split
        self._origins = table.origins(mapping)
        self._images = ImageCells(source, table, scratch)
        self._annotations = companions.Annotations(source, table)
        self._class_names = companions.class_names(table)
        self._used = {column for origin in self._origins.values() for column in origin.columns}
        self._used |= _EXPORT_ONLY if table.is_export else set()

    def read(self, row: Row, known_images: set[str]) -> Reading:
        """Finds every problem of the row. An image whose hash is known is not decoded again."""
        problems: list[Problem] = []

        @contextmanager
        def checking() -> Iterator[None]:
            try:
                yield
            except (InputError, RecursionError) as error:
                message = str(error) if isinstance(error, InputError) else "its JSON is nested too deeply"
                problems.append(Problem(self._table.name, row.number, message))

        row = self._with_class_names(row)
        cells = {field: origin.value(row) for field, origin in self._origins.items()}
        fields: dict[str, Any] = {"extra": {}}
        picture = None
        with checking():
            fields["image_sha256"], picture = self._image(row, cells, known_images)
        with checking():
            fields |= self._details(row, cells)
        with checking():
            fields["question"] = _question(cells)
        with checking():
            fields |= self._choice(cells, fields)
        with checking():
            check_storable(fields)
        if problems:
            return Reading(self._table.name, row.number, None, picture, tuple(problems))
        record = Record(**fields)
        notes = (Problem(self._table.name, row.number, text, blocking=False) for text in _oddities(record))
        return Reading(self._table.name, row.number, record, picture, tuple(notes))

    def _with_class_names(self, row: Row) -> Row:
        named = {
            column: names[number]
            for column, names in self._class_names.items()
            if (number := choices.whole_number(row.cells.get(column))) is not None
            and 0 <= number < len(names)
        }
        return Row(row.number, {**row.cells, **named}, row.names) if named else row

    def _image(self, row: Row, cells: dict[str, object], known: set[str]) -> tuple[str, Picture | None]:
        if "image_1" in self._used and row.cells.get("image_2"):
            raise InputError("the row has several images, and an instance has one")
        cell = cells["image"] or row.cells.get("image_path")
        data = self._images.read(cell)
        sha256 = hashlib.sha256(data).hexdigest()
        name = f"the image {quoted(cell)}" if isinstance(cell, str) and len(cell) < 200 else "the image"
        if (stated := tidy(cells.get("image_sha256")).lower().removeprefix("sha256:")) and stated != sha256:
            raise InputError(f"{name} has the SHA-256 hash {sha256}, but the row states {quoted(stated)}")
        if sha256 in known:
            return sha256, None
        try:
            picture = read_picture(data)
        except InputError as error:
            raise InputError(f"{name} cannot be used: {error}") from None
        known.add(sha256)
        return sha256, picture

    def _details(self, row: Row, cells: dict[str, object]) -> dict[str, Any]:
        fields: dict[str, Any] = {"id": tidy(cells.get("id")), "task": tidy(cells.get("task")) or self._task}
        for field, limit in _MAX_LENGTH.items():
            if len(fields[field]) > limit:
                raise InputError(f"the {field} has over {limit} characters")
        extra = {
            row.names[key]: as_json(cell)
            for key, cell in row.cells.items()
            if key not in self._used and cell not in (None, "")
        }
        if (nested := json_object(row.cells.get("extra"))) is not None and "extra" not in self._used:
            del extra[row.names["extra"]]
            extra |= nested
        if self._is_export:
            cells = cells | {field: row.cells.get(field) for field in JUDGEMENTS}
        elif self._split:
            extra.setdefault("split", self._split)
        for field, cell in cells.items():
            if (read := DETAILS.get(field) or JUDGEMENTS.get(field)) and cell not in (None, ""):
                if (value := read(cell)) is None:
                    extra[field] = as_json(cell)
                else:
                    fields[field] = value
        if self._layout == Layout.ACTIVEVISION and not self._is_export:
            names = (fields["id"], posixpath.basename(tidy(cells["image"])))
            if annotation := self._annotations.of(fields["task"], *names):
                extra["annotation"] = annotation
        return fields | {"extra": extra}

    def _choice(self, cells: dict[str, object], fields: dict[str, Any]) -> dict[str, Any]:
        options = choices.read_options(cells.get("options"))
        cell = cells.get("answer")
        if self._layout == Layout.VLMEVALKIT and not self._is_export and tidy(cell).startswith("['"):
            # The answers that the benchmark accepts, of which ours is the commonest.
            accepted = [tidy(each) for each in parse_list(tidy(cell)) or [cell]]
            fields["extra"]["accepted_answers"], cell = accepted, max(accepted, key=accepted.count)
        if "answer_index" in cells:
            answer = choices.answer_at(cells["answer_index"], options)
        else:
            answer = choices.read_answer(cell, options)
        if not options.texts and fields.get("answer_kind") == Kind.CHOICE:
            raise InputError("the answer's kind is choice, but the row has no options")
        kind = Kind.CHOICE.value if options.texts else fields.get("answer_kind", "")
        return {"options": options.texts, "answer": answer, "answer_kind": kind}


def _question(cells: dict[str, object]) -> str:
    if not (question := tidy(cells["question"])):
        raise InputError("the question is empty")
    if isinstance(cells["question"], list | dict):
        raise InputError("the question is nested JSON, not text")
    hint = tidy(cells.get("hint"))
    return f"Hint: {hint}\n{question}" if hint else question


def _oddities(record: Record) -> Iterator[str]:
    if len(set(record.options)) < len(record.options):
        yield "an option is listed twice; kept"
    if str(record.extra.get("quarantined")).lower() in ("true", "1"):
        yield "its scene is marked as quarantined (too close to call); kept"
    accepted = record.extra.get("accepted_answers")
    if isinstance(accepted, list) and any(each != record.answer for each in accepted):
        yield f"it accepts several answers; kept with {quoted(record.answer)}"
