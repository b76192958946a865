"""Opens a text file in whichever encoding it was saved."""

import codecs
import re
from pathlib import Path
from typing import TextIO

from pixelproof.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CHUNK = 1 << 20
_STRAY = re.compile("[\udc80-\udcff]")  # how `surrogateescape` shows a byte that is not UTF-8
_DECODED = re.compile("[^\0-\x7f\udc80-\udcff]")


def open_text(path: Path) -> TextIO:
    """Every kind of line end reads as a line feed."""
    return path.open(encoding=_encoding(path))


def _encoding(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(4096)
    for mark, name in _MARKS:
        if start.startswith(mark):
            return name
    if start.count(0) > len(start) / 4:
        return "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"

    line, stray_line, is_utf8 = 1, 0, start.startswith(codecs.BOM_UTF8)
    with path.open(encoding="utf-8", errors="surrogateescape") as file:
        while text := file.read(_CHUNK):
            if not text.isascii():
                is_utf8 = is_utf8 or bool(_DECODED.search(text))
                if not stray_line and (stray := _STRAY.search(text)):
                    stray_line = line + text.count("\n", 0, stray.start())
            line += text.count("\n")
    if stray_line and is_utf8:
        raise InputError(f"line {stray_line} is not UTF-8, but other text is; save the whole file as UTF-8")
    return "cp1252" if stray_line else "utf-8-sig"
