"""The one place where a user's bytes become text.

Only Unicode says what it is. No detector tells Russian from Polish or Western text in a short file, so any other
encoding must be named.
"""

import codecs
import io
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from pixelproof.errors import InputError
from pixelproof.formats.tables.files import TableFile

UTF8 = "utf-8"


class EncodingError(InputError):
    def __init__(self, encoding: str, line: int) -> None:
        self.cause = f"line {line} is not {encoding.removesuffix('-sig').upper()} text"
        super().__init__(
            f"{self.cause}. In Excel, save it as “CSV UTF-8”, or name its encoding with --encoding, "
            "such as cp1252 (Western), cp1250 (Central European), cp1251 (Cyrillic) or gb18030 (Chinese)"
        )


@contextmanager
def open_text(path: TableFile, encoding: str = "") -> Iterator[TextIO]:
    """UTF-8, UTF-16 or UTF-32, unless an encoding is named. Every kind of line end reads as a line feed."""
    if isinstance(path, Path) and path.is_fifo():  # each look at its start would swallow some of it
        raise InputError("A pipe cannot be read. Save it as a file first.")
    codec = check_encoding(encoding) if encoding else encoding_of(path)
    try:
        with io.TextIOWrapper(path.open("rb"), "utf-8-sig" if codec == UTF8 else codec) as file:
            yield file
    except UnicodeError:
        raise EncodingError(codec, _first_bad_line(path, codec)) from None


def read_text(path: TableFile) -> str:
    """A file that is no table, such as guidelines or a recipe, for which no encoding can be named."""
    try:
        with open_text(path) as file:
            return file.read()
    except EncodingError as error:
        raise InputError(f"{path.name}: {error.cause}. Save it as UTF-8.") from None


def decode(data: bytes, errors: str = "strict") -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), errors).read()
    except UnicodeError:
        raise InputError("It is not UTF-8 text. Save it as UTF-8.") from None


def encoding_of(path: TableFile) -> str:
    with path.open("rb") as file:
        return json.detect_encoding(file.read(4)).removesuffix("-sig")


def check_encoding(name: str) -> str:
    """Returns the encoding's usual name."""
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding {name!r}. Examples: utf-8, cp1251, gb18030.") from None
    return codecs.lookup(name).name


def _first_bad_line(path: TableFile, codec: str) -> int:
    """The first line that reads differently when bad bytes are marked than when they are dropped."""
    number = 1
    with (
        io.TextIOWrapper(path.open("rb"), codec, "replace") as marked,
        io.TextIOWrapper(path.open("rb"), codec, "ignore") as dropped,
        suppress(UnicodeError),  # UTF-16 that was named, in a file with no byte order mark
    ):
        while (line := marked.readline()) and line == dropped.readline():
            number += 1
    return number
