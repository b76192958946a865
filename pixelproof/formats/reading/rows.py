"""Turns one table's rows into records with pictures."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from typing import IO, NamedTuple

from pixelproof.errors import InputError
from pixelproof.formats.images import Picture
from pixelproof.formats.reading.choices import tidy
from pixelproof.formats.reading.columns import Origin, cell_of
from pixelproof.formats.reading.decoding import Decoder
from pixelproof.formats.reading.details import check_storable, texts_in
from pixelproof.formats.reading.fields import FieldReader, HiddenAnswerError, RowState, UnstorableError
from pixelproof.formats.reading.image_cells import NUMBERED_IMAGE, ImageCells, images_in
from pixelproof.formats.reading.panels import draw_panels
from pixelproof.formats.reading.problems import Problem, quoted
from pixelproof.formats.reading.questions import Question, QuestionTable
from pixelproof.formats.reading.settings import ReadSettings
from pixelproof.formats.records import MAX_IMAGES, Record
from pixelproof.formats.tables import column_key
from pixelproof.vlm.prompts import IMAGE_REFERENCE

_NOWHERE = Origin()


class Reading(NamedTuple):
    """What came of one question of a row."""

    file: str
    row: int
    part: int  # which question of that row, from 0
    record: Record | None  # None where a problem blocks it, or it is skipped
    problems: Sequence[Problem]
    pictures: Sequence[tuple[str, Picture]]  # with their hashes; without those that an earlier row had
    faulty: bool  # whether the row is defective in itself
    id: str = ""  # with `split`, what names a question that has no record
    split: str | None = None


class RowReader:
    def __init__(
        self, reading: QuestionTable, *, task: str, scratch: IO[bytes], settings: ReadSettings
    ) -> None:
        self._faulty, self._is_export = settings.faulty, reading.recipe.exported
        self._panels = reading.recipe.images.panels
        self._images = ImageCells(reading, scratch, settings)
        self._fields = FieldReader(reading, task=reading.table.task or task)
        self._has_images = reading.has_images

    def begin(self, question: Question, decoder: Decoder) -> Callable[[], Reading]:
        """Hands the row's images to the decoder. What it returns waits for them, and finds every problem."""
        cells = {field: origin.value(question.row) for field, origin in question.origins.items()}
        state = RowState(question, cells, {"extra": {}, "options": (), "image_hashes": ()})
        if question.fault:
            state.fields["id"] = tidy(cells.get("id"))
            return lambda: self._reading(state, (), [UnstorableError(question.fault)])
        errors: list[InputError] = []
        numbered = self._drawn(state, errors) if self._panels else self._image_cells(state)
        fetched = self._fetch_images(state, list(numbered.values()), decoder, errors)
        return lambda: self._finish(
            state, list(numbered), _take_images(state, fetched, decoder, errors), errors
        )

    def _finish(
        self,
        state: RowState,
        numbers: list[int],
        pictures: list[tuple[str, Picture]],
        errors: list[InputError],
    ) -> Reading:
        unreadable = len(errors)
        for step in self._fields.steps:
            try:
                step(state)
            except InputError as error:
                errors.append(error)
        if not self._is_export:
            self._check_references(state, numbers, errors)
        elif state.fields.get("defect") or state.fields.get("left_out"):  # it is known, and stays out
            errors[unreadable:] = [
                error for error in errors[unreadable:] if isinstance(error, UnstorableError)
            ]
        try:
            check_storable(state.fields)
        except InputError as error:
            errors.append(UnstorableError(str(error)))
        return self._reading(state, pictures, errors, split=str(state.fields["extra"].get("split") or ""))

    def _reading(
        self,
        state: RowState,
        pictures: Sequence[tuple[str, Picture]],
        errors: list[InputError],
        split: str | None = None,
    ) -> Reading:
        place = state.question.file, state.question.number, state.question.part
        return Reading(
            *place, *self._judge(state, errors), pictures, bool(errors), state.fields.get("id", ""), split
        )

    def _judge(self, state: RowState, errors: list[InputError]) -> tuple[Record | None, list[Problem]]:
        fields, file, number = state.fields, state.question.file, state.question.number
        storable = not any(isinstance(error, UnstorableError) for error in errors)
        if errors and not (storable and self._faulty == "keep"):
            hidden = [error for error in errors if isinstance(error, HiddenAnswerError)]
            ending = "; left out" if self._faulty else ""
            return None, [
                Problem(file, number, f"{error}{ending}", blocking=not self._faulty)
                for error in hidden or errors
            ]
        if errors:
            fields["defect"] = "; ".join(map(str, errors))
        record = Record(**fields)
        messages = [f"{error}; kept as defective" for error in errors] or [
            *state.warnings,
            *_oddities(record),
        ]
        return record, [Problem(file, number, message, blocking=False) for message in messages]

    def _drawn(self, state: RowState, errors: list[InputError]) -> dict[int, object]:
        assert self._panels
        cells = [cell_of(state.question.row, column_key(column)) for column in self._panels.columns]
        try:
            return {1: draw_panels(cells, self._panels, self._images.read)}
        except InputError as error:
            errors.append(error)
            return {}

    def _image_cells(self, state: RowState) -> dict[int, object]:
        """Each image's cell, under the number by which the row's text refers to it."""
        if not self._has_images:
            return {}
        cells, row = state.cells, state.question.row
        columns = state.question.origins.get("image", _NOWHERE).columns
        listed = images_in(cells["images"]) if "images" in cells else []
        if listed and (not columns or listed != [cells["images"]]):  # beside `image`, only a list counts
            return dict(enumerate(listed, 1))
        if not columns and tidy(cells.get("image")).endswith("/"):  # a template whose file name is empty
            return {}
        if len(columns) < 2:
            listed = images_in(cells.get("image")) or images_in(columns and row.cells.get("image_path"))
            return dict(enumerate(listed, 1))
        labels = [NUMBERED_IMAGE.fullmatch(column) for column in columns]
        found = [images_in(row.cells.get(column)) for column in columns]
        if all(labels) and all(len(each) < 2 for each in found):
            return {
                int(label[1]): each[0] for label, each in zip(labels, found, strict=True) if label and each
            }
        return dict(enumerate((cell for each in found for cell in each), 1))

    def _fetch_images(
        self, state: RowState, cells: list[object], decoder: Decoder, errors: list[InputError]
    ) -> list[tuple[object, str]]:
        """Each cell that could be read, with its file's hash."""
        if len(cells) > MAX_IMAGES:
            errors.append(UnstorableError(f"the row has {len(cells)} images, and the limit is {MAX_IMAGES}"))
            return []
        if self._has_images and not (cells or self._is_export):
            state.warnings.append("the row has no image; kept")
        stated = [tidy(state.cells.get("image_sha256"))]
        if self._is_export:
            stated += texts_in(state.question.row.cells.get("more_image_sha256")) or ()
        fetched = []
        for position, cell in enumerate(cells):
            try:
                data = self._images.read(cell)
                sha256 = hashlib.sha256(data).hexdigest()
                _check_hash(cell, sha256, stated[position] if position < len(stated) else "")
                decoder.begin(sha256, data)
                fetched.append((cell, sha256))
            except InputError as error:
                errors.append(error)
        return fetched

    def _check_references(self, state: RowState, numbers: list[int], errors: list[InputError]) -> None:
        """`<image 2>` must be the second image, also where the columns start at 0 or one of them is empty."""
        fields = state.fields
        text = "\n".join([fields.get("question", ""), *fields["options"]])
        if "<" not in text or not (named := {int(number) for _, number in IMAGE_REFERENCE.findall(text)}):
            return
        if not self._has_images:  # the images were left out, which is no fault of this row
            state.warnings.append("the text refers to an image, but the table has none; kept")
            return
        # One file may hold all the pictures.
        is_one_file = len(numbers) == 1 and len(state.question.origins.get("image", _NOWHERE).columns) < 2
        if (lacking := sorted(named - set(numbers))) and not is_one_file:
            message = f"the text refers to <image {lacking[0]}>, which the row lacks"
            if numbers and numbers == list(range(1, len(numbers) + 1)):
                state.warnings.append(f"{message}; kept")
            else:
                errors.append(InputError(message))
        elif numbers != list(range(1, len(numbers) + 1)):

            def renumbered(text: str) -> str:
                return IMAGE_REFERENCE.sub(
                    lambda m: f"{m[1]}{numbers.index(int(m[2])) + 1}>" if int(m[2]) in numbers else m[0], text
                )

            fields |= {name: renumbered(fields.get(name, "")) for name in ("question", "answer")}
            fields["options"] = tuple(map(renumbered, fields["options"]))


def _check_hash(cell: object, sha256: str, stated: str) -> None:
    if stated and stated.lower().removeprefix("sha256:") != sha256:
        raise InputError(f"{_image_in(cell)} has the SHA-256 hash {sha256}, not {quoted(stated)}")


def _take_images(
    state: RowState, fetched: list[tuple[object, str]], decoder: Decoder, errors: list[InputError]
) -> list[tuple[str, Picture]]:
    hashes, pictures = [], []
    for cell, sha256 in fetched:
        try:
            if picture := decoder.take(sha256):
                pictures.append((sha256, picture))
            hashes.append(sha256)
        except InputError as error:
            errors.append(InputError(f"{_image_in(cell)} cannot be used: {error}"))
    state.fields["image_hashes"] = tuple(hashes)
    return pictures


def _image_in(cell: object) -> str:
    return f"the image {quoted(cell)}" if isinstance(cell, str) and len(cell) < 200 else "the image"


def _oddities(record: Record) -> Iterator[str]:
    options = [option for option in record.options if option]
    if len(set(options)) < len(options):
        yield "an option is listed twice; kept"
    if str(record.extra.get("quarantined")).lower() in ("true", "1"):
        yield "its scene is marked as quarantined (too close to call); kept"
