"""Keeps a table without the images inside it, where those are stored anyway, and restores it byte for byte.

A thinned table is a series of pieces: some bytes of the table, then perhaps a stretch of a stored image.
"""

import base64
import binascii
import hashlib
import re
import struct
from collections.abc import Callable, Container, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any, BinaryIO, NamedTuple

from pixelproof.formats.tables.files import TableFile

_BLOCK = 1 << 22
_PIECE = struct.Struct("<Q32sQQ?")  # how many bytes of the table follow, then a `_Stretch`
_BASE64 = re.compile(rb"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{200,}={0,2}")
_UNFINISHED = re.compile(rb"[A-Za-z0-9+/=]*")
_MOST_CHUNKS = 250_000  # of one row group, which bounds the memory
_SHORTEST_CHUNK = 100


class _Stretch(NamedTuple):
    image: bytes = b""  # its SHA-256
    start: int = 0
    end: int = 0
    as_base64: bool = False


def thin(table: TableFile, stored: Container[str], out: BinaryIO) -> None:
    """`stored` holds the SHA-256 of each image that will be there when the table is restored."""
    with table.open("rb") as file:
        is_parquet = file.read(4) == b"PAR1"
        file.seek(0)
        pieces = _of_parquet(table, file, stored) if is_parquet else _of_text(file, stored)
        held, stretch = bytearray(), _Stretch()
        for piece in pieces:
            if isinstance(piece, _Stretch) and stretch.end and (piece.image, piece.start) == stretch[::2]:
                stretch = stretch._replace(end=piece.end)
                continue
            if stretch.end or len(held) >= _BLOCK:
                out.write(_PIECE.pack(len(held), *stretch) + held)
                held, stretch = bytearray(), _Stretch()
            if isinstance(piece, _Stretch):
                stretch = piece
            else:
                held += piece
        out.write(_PIECE.pack(len(held), *stretch) + held)


def restore(thinned: BinaryIO, image: Callable[[str], bytes], out: BinaryIO) -> None:
    read = lru_cache(maxsize=2)(image)
    while head := thinned.read(_PIECE.size):
        size, sha256, start, end, as_base64 = _PIECE.unpack(head)
        out.write(thinned.read(size))
        if end:
            data = read(sha256.hex())[start:end]
            out.write(base64.b64encode(data) if as_base64 else data)


def _of_text(file: BinaryIO, stored: Container[str]) -> Iterator[bytes | _Stretch]:
    rest = b""
    while block := rest + (more := file.read(_BLOCK)):
        # An image may go on in the next block.
        unfinished = _UNFINISHED.match(block[::-1]) if more else None
        end, at = len(block) - (unfinished.end() if unfinished else 0), 0
        for found in _BASE64.finditer(block, 0, end) if stored else ():
            try:
                data = base64.b64decode(found[0])
            except binascii.Error:
                continue
            if (digest := hashlib.sha256(data)).hexdigest() in stored and base64.b64encode(data) == found[0]:
                yield block[at : found.start()]
                yield _Stretch(digest.digest(), 0, len(data), as_base64=True)
                at = found.end()
        yield block[at:end]
        rest = block[end:]


def _of_parquet(table: TableFile, file: BinaryIO, stored: Container[str]) -> Iterator[bytes | _Stretch]:
    """Parquet's compression leaves most of an image as it is, but breaks it up here and there.

    So the images and the file are both cut wherever a certain pair of bytes occurs, and equal chunks are matched.
    """
    for end, size, images in _row_groups(table) if stored else ():
        cut = re.compile(rb"\x9c[\x00-\x%02x]" % min(63, 65536 * _MOST_CHUNKS // max(size, 1)))
        known: dict[bytes, _Stretch] = {}
        for data in images:
            if (digest := hashlib.sha256(data).digest()).hex() in stored:
                known |= {_name(data[a:b]): _Stretch(digest, a, b) for a, b in _chunks(data, cut)}
        while known and (block := file.read(max(0, min(_BLOCK, end - file.tell())))):
            for a, b in _chunks(block, cut):
                yield (b - a >= _SHORTEST_CHUNK and known.get(_name(block[a:b]))) or block[a:b]
    yield from iter(lambda: file.read(_BLOCK), b"")


def _row_groups(table: TableFile) -> Iterator[tuple[int, int, Iterator[bytes]]]:
    """Where each ends in the file, its size unpacked, and its binary values."""
    import pyarrow.parquet  # noqa: PLC0415 (slow to load, and seldom needed)

    with (
        table.open("rb") as raw,
        pyarrow.parquet.ParquetFile(raw, buffer_size=1 << 20, pre_buffer=False) as file,
    ):
        binary = [field.name for field in file.schema_arrow if "binary" in str(field.type)]
        for group in range(file.num_row_groups) if binary else ():
            about = file.metadata.row_group(group)
            last = about.column(about.num_columns - 1)
            end = (last.dictionary_page_offset or last.data_page_offset) + last.total_compressed_size
            batches = file.iter_batches(32, row_groups=[group], columns=binary, use_threads=False)
            yield (
                end,
                about.total_byte_size,
                (data for each in batches for data in _bytes_in(each.to_pylist())),
            )


def _bytes_in(cell: Any) -> Iterator[bytes]:
    if isinstance(cell, bytes):
        yield cell
    elif isinstance(cell, list | dict):
        for each in cell.values() if isinstance(cell, dict) else cell:
            yield from _bytes_in(each)


def _chunks(data: bytes, cut: re.Pattern[bytes]) -> Iterator[tuple[int, int]]:
    return pairwise([0, *(found.end() for found in cut.finditer(data)), len(data)])


def _name(chunk: bytes) -> bytes:
    return hashlib.blake2b(chunk, digest_size=16).digest()
