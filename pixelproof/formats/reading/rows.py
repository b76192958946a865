"""Turns one table's rows into records with pictures."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any, NamedTuple

from pixelproof.errors import InputError
from pixelproof.formats.images import Picture, read_picture
from pixelproof.formats.reading import companions
from pixelproof.formats.reading.choices import tidy, whole_number
from pixelproof.formats.reading.details import check_storable
from pixelproof.formats.reading.fields import FieldReader
from pixelproof.formats.reading.image_cells import ImageCells
from pixelproof.formats.reading.layouts import SourceTable
from pixelproof.formats.reading.problems import Problem, quoted
from pixelproof.formats.reading.sources import Source
from pixelproof.formats.records import Record
from pixelproof.formats.tables import Row


class Reading(NamedTuple):
    """What came of one row."""

    file: str
    row: int
    record: Record | None  # None where a problem blocks it
    picture: Picture | None  # None also where an earlier row had the same file
    problems: Sequence[Problem]


class RowReader:
    def __init__(
        self, source: Source, table: SourceTable, mapping: Mapping[str, str], *, task: str, scratch: IO[bytes]
    ) -> None:
        self._file, self._origins = table.name, table.origins(mapping)
        self._images = ImageCells(source, table, scratch)
        self._fields = FieldReader(source, table, self._origins, task=table.task or task)
        self._class_names = companions.class_names(table)
        # MMMU and its kin spread a question's images over numbered columns.
        self._numbered = self._origins["image"].columns == ("image_1",)

    def read(self, row: Row, known_images: set[str]) -> Reading:
        """Finds every problem of the row. An image whose hash is known is not decoded again."""
        row = self._with_class_names(row) if self._class_names else row
        cells = {field: origin.value(row) for field, origin in self._origins.items()}
        fields: dict[str, Any] = {"extra": {}}
        picture, messages = None, []
        try:
            fields["image_sha256"], picture = self._image(row, cells, known_images)
        except InputError as error:
            messages.append(str(error))
        for step in self._fields.steps:
            try:
                step(row, cells, fields)
            except InputError as error:
                messages.append(str(error))
        try:
            check_storable(fields)
        except InputError as error:
            messages.append(str(error))
        record = None if messages else Record(**fields)
        texts = _oddities(record) if record else messages
        problems = [Problem(self._file, row.number, text, blocking=not record) for text in texts]
        return Reading(self._file, row.number, record, picture, problems)

    def _with_class_names(self, row: Row) -> Row:
        named = {
            column: names[number]
            for column, names in self._class_names.items()
            if (number := whole_number(row.cells.get(column))) is not None and 0 <= number < len(names)
        }
        return Row(row.number, {**row.cells, **named}, row.names)

    def _image(self, row: Row, cells: dict[str, object], known: set[str]) -> tuple[str, Picture | None]:
        if self._numbered and row.cells.get("image_2"):
            raise InputError("the row has several images, and an instance has one")
        cell = cells["image"] or row.cells.get("image_path")
        data = self._images.read(cell)
        sha256 = hashlib.sha256(data).hexdigest()
        stated = cells.get("image_sha256") and tidy(cells["image_sha256"]).lower().removeprefix("sha256:")
        if stated and stated != sha256:
            raise InputError(f"{_image_in(cell)} has the SHA-256 hash {sha256}, not {quoted(str(stated))}")
        if sha256 in known:
            return sha256, None
        try:
            picture = read_picture(data)
        except InputError as error:
            raise InputError(f"{_image_in(cell)} cannot be used: {error}") from None
        known.add(sha256)
        return sha256, picture


def _image_in(cell: object) -> str:
    return f"the image {quoted(cell)}" if isinstance(cell, str) and len(cell) < 200 else "the image"


def _oddities(record: Record) -> Iterator[str]:
    if len(set(record.options)) < len(record.options):
        yield "an option is listed twice; kept"
    if str(record.extra.get("quarantined")).lower() in ("true", "1"):
        yield "its scene is marked as quarantined (too close to call); kept"
    accepted = record.extra.get("accepted_answers")
    if isinstance(accepted, list) and any(each != record.answer for each in accepted):
        yield f"it accepts several answers; kept with {quoted(record.answer)}"
