"""The one place where a user's bytes become text."""

import codecs
import io
from typing import IO, TextIO

from charset_normalizer import from_bytes

from pixelproof.errors import InputError
from pixelproof.formats.tables.files import TableFile

# More candidates would make the guess worse: a short Western file would pass for Baltic or Turkish.
_CANDIDATES = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_BLOCK, _SAMPLE = 1 << 16, 1 << 20
UTF8 = "utf-8"


def decode(data: bytes) -> str:
    return io.TextIOWrapper(io.BytesIO(data), _codec(_guess(data))).read()


def open_text(path: TableFile, encoding: str = "") -> TextIO:
    """Every kind of line end reads as a line feed. Without an encoding, it is guessed."""
    codec = _codec(encoding or encoding_of(path))
    return io.TextIOWrapper(path.open("rb"), codec)


def encoding_of(path: TableFile) -> str:
    with path.open("rb") as file:
        return _guess(_sample(file))


def check_encoding(name: str) -> str:
    """Returns the encoding's usual name."""
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding {name!r}. Examples: utf-8, cp1251, gb18030.") from None
    return codecs.lookup(name).name


def _guess(data: bytes) -> str:
    # With the usual threshold, a table that is rich in symbols would be refused as noise.
    matches = from_bytes(data, cp_isolation=_CANDIDATES, threshold=float("inf"), preemptive_behaviour=False)
    if not matches:
        raise InputError("it is not text in UTF-8, UTF-16 or Windows-1252; name its encoding with --encoding")
    # The library ranks by how much the text looks like prose, but bytes are never valid UTF-8 by chance.
    best = max(matches, key=lambda match: match.encoding == "utf_8" and match.multi_byte_usage > 0)
    return UTF8 if best.encoding == "ascii" else check_encoding(best.encoding)


def _codec(encoding: str) -> str:
    return "utf-8-sig" if check_encoding(encoding) == UTF8 else encoding


def _sample(file: IO[bytes]) -> bytes:
    """The start of the file, and later blocks that are not plain ASCII. A table may be too large to hold."""
    sample = bytearray()
    while len(sample) < _SAMPLE and (block := bytearray(file.read(_BLOCK))):
        while not block[-2:].isascii() and (more := file.read(4)):  # so that no character is cut in two
            block += more
        if not (sample and block.isascii()):
            sample += block
    return bytes(sample)
