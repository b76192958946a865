"""The image that a cell stands for: a path, base64, Parquet's bytes, or another row's index."""

import base64
import posixpath
import re
from typing import IO

from pixelproof.errors import InputError
from pixelproof.formats.reading.choices import tidy, whole_number
from pixelproof.formats.reading.lists import parse_list
from pixelproof.formats.reading.problems import quoted
from pixelproof.formats.reading.questions import QuestionTable
from pixelproof.formats.reading.settings import ReadSettings
from pixelproof.formats.reading.sources import LEAVES, Folder, Source
from pixelproof.formats.tables import as_text

NUMBERED_IMAGE = re.compile(r"image_?([0-9]{1,3})")  # a column's key
_MAX_INDEX = 64  # a value up to this long names another row, and is no image itself
_MAX_PATH = 1024
_REMEDY = "--image-root names another folder, and --map image= takes the text alone"
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")
_DATA_URL = re.compile(r"data:[^,]{0,100};base64,")
_ENCODED = re.compile(r"(?:iVBORw0K|/9j/|R0lGOD|UklGR|Qk[0-3]|SUkqA|TU0AK)[A-Za-z0-9+/=\s]{20,}\Z")


class ImageCells:
    def __init__(self, reading: QuestionTable, scratch: IO[bytes], settings: ReadSettings) -> None:
        table, source = reading.table, reading.table.source
        self._reading, self._images = reading, reading.recipe.images
        self._look_beside = settings.look_beside
        self._roots: list[tuple[Source, str]] = [(source, settings.image_folder)] * bool(
            settings.image_folder
        )
        if settings.image_root:
            self._roots.append((Folder(settings.image_root), ""))
        self._source, self._scratch = source, scratch
        self._by_index: dict[str, tuple[int, int]] | None = None
        parts = table.name.split("/")[:-1]
        # A path may start at the table or at any folder above it, and may leave `images/` out.
        above = ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]
        below = ("", "images", f"images/{table.stem}", table.stem)
        self._starts = [posixpath.join(folder, sub) for sub in below for folder in above]

    def read(self, cell: object) -> bytes:
        cell = next(iter(images_in(cell)), None)
        if isinstance(cell, dict):
            cell = cell.get("bytes") or cell.get("path") or cell.get("src") or cell.get("url")
        if isinstance(cell, bytes):
            return cell
        if not (text := tidy(cell)):
            raise InputError("the row has no image")
        if prefix := _DATA_URL.match(text):
            return _decode(text[prefix.end() :])
        if _URL.match(text):
            raise InputError(f"the image {quoted(text)} is a URL; nothing is downloaded, so give a file")
        if len(text) > _MAX_PATH or _ENCODED.match(text):
            return _decode(text)
        if self._images.of_row and not posixpath.splitext(tidy_index(text))[1]:
            return self._of_row(index) if (index := row_named(text)) else _decode(text)
        try:
            return self._anywhere(text.replace("\\", "/"))
        except InputError as error:
            raise InputError(f"the image {quoted(text)} cannot be used: {error}") from None

    def _anywhere(self, path: str) -> bytes:
        if (data := self._file(path)) is not None:
            return data
        name = posixpath.basename(path)
        others = [place.replace("*", path).replace("{name}", name) for place in self._images.places]
        others += [posixpath.splitext(path)[0] + ending for ending in self._images.endings]
        for each in others:
            if (data := self._file(each)) is not None:
                return data
        roots = [posixpath.join(source.name, folder) for source, folder in self._roots]
        starts = [posixpath.join(self._source.name, start) for start in self._starts]
        folders = ", ".join(dict.fromkeys(quoted(f"{each.rstrip('/')}/") for each in roots + starts))
        also = f", also as {', '.join(map(quoted, others))}" if others else ""
        found = self._source.folders_by_image.get(name)
        lead = f" ({quoted(f'{found}/')} has a file of that name)" if found else ""
        raise InputError(f"the file is missing from {folders}{also}{lead}; {_REMEDY}")

    def _file(self, path: str) -> bytes | None:
        # A root that the user names may stand for the folders that the path starts with.
        for source, folder in self._roots:
            for ending in (path.split("/", depth)[-1] for depth in range(path.count("/") + 1)):
                name = posixpath.normpath(posixpath.join(folder, ending))
                if _is_within(name) and (data := source.read(name)) is not None:
                    return data
        if path.startswith("../") and (data := self._beside(path.removeprefix("../"))) is not None:
            return data
        for start in self._starts:
            name = posixpath.normpath(posixpath.join(start, path))
            if name.partition("/")[0] == "..":
                if start == self._starts[0]:
                    raise InputError(LEAVES)
            elif (data := self._source.read(name)) is not None:
                return data
        for name in (path, f"images/{path}"):
            if (data := self._beside(name)) is not None:
                return data
        return None

    def _beside(self, path: str) -> bytes | None:
        name = posixpath.normpath(path)
        return self._source.read_beside(name) if self._look_beside and _is_within(name) else None

    def _of_row(self, index: str) -> bytes:
        if self._by_index is None:  # the row may lie further down, so set every image aside once
            self._by_index = {}
            for question in self._reading.questions():
                if len(text := as_text(question.cell("image")).encode(errors="replace")) > _MAX_INDEX:
                    own = tidy_index(question.row.text(self._images.of_row))
                    self._by_index.setdefault(own, (self._scratch.tell(), len(text)))
                    self._scratch.write(text)
        if index not in self._by_index:
            raise InputError(f"the image {quoted(index)} is not the index of a row that holds one")
        start, length = self._by_index[index]
        self._scratch.seek(start)
        return self.read(self._scratch.read(length).decode())


def images_in(cell: object) -> list[object]:
    """A cell for each image of a cell that holds none, one or a list."""
    if isinstance(cell, str) and cell.lstrip().startswith("[") and (listed := parse_list(cell)) is not None:
        cell = listed
    return [each for each in (cell if isinstance(cell, list) else [cell]) if _holds_image(each)]


def _holds_image(cell: object) -> bool:
    if isinstance(cell, dict) and cell.keys() <= {"bytes", "path"}:
        return any(cell.values())
    return bool(cell and not cell.isspace() if isinstance(cell, str) else cell)


def _is_within(name: str) -> bool:
    return name.partition("/")[0] not in ("", "..")


def row_named(cell: object) -> str:
    """The index of the row whose image this cell stands for, under a recipe that allows that. Else empty."""
    index = tidy_index(cell) if isinstance(cell, str) and len(cell) <= _MAX_INDEX else ""
    return "" if posixpath.splitext(index)[1] else index


def tidy_index(text: str) -> str:
    number = whole_number(text)
    return text.strip() if number is None else str(number)


def _decode(text: str) -> bytes:
    try:
        return base64.b64decode(text + "==")
    except ValueError:
        raise InputError("the image's base64 is broken or cut short") from None
