"""Cuts the metadata out of PNG, JPEG and WebP files, which is far quicker than encoding their pixels again."""

import re
import zlib

_PNG_START = b"\x89PNG\r\n\x1a\n"
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")


def without_metadata(data: bytes) -> bytes:
    """Of a JPEG, a lossy WebP or a PNG without a palette. Doing it twice changes nothing more."""
    if data.startswith(_PNG_START):
        return _bare_png(data)
    return bare_webp(data) if data.startswith(b"RIFF") else _bare_jpeg(data)


def _bare_png(data: bytes) -> bytes:
    """With fresh checksums: a browser refuses a wrong one that Pillow lets pass."""
    kept, at = [], len(_PNG_START)
    while at + 8 <= len(data) and (name := data[at + 4 : at + 8]) != b"IEND":
        end = at + 8 + int.from_bytes(data[at : at + 4])
        if name in (b"IHDR", b"IDAT"):
            kept.append(data[at + 4 : end])
        at = end + 4
    chunks = ((len(each) - 4).to_bytes(4) + each + zlib.crc32(each).to_bytes(4) for each in (*kept, b"IEND"))
    return b"".join([_PNG_START, *chunks])


def _bare_jpeg(data: bytes) -> bytes:
    kept, at = [data[:2]], 2
    while (marker := _JPEG_MARKER.search(data, at)) and (code := marker[0][1]) != 0xD9:
        start = marker.start()
        at = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        if code == 0xDA:  # a scan: its pixels run on to the next marker
            following = _JPEG_MARKER.search(data, at)
            at = following.start() if following else len(data)
        if code == 0xEE and data[start + 4 : start + 9] == b"Adobe":  # says how the colours are coded
            kept.append(b"\xff\xee\x00\x0e" + data[start + 4 : start + 16])
        elif not (0xE0 <= code <= 0xEF or code == 0xFE):
            kept.append(data[start:at])
    return b"".join(kept) + b"\xff\xd9"


def bare_webp(data: bytes) -> bytes:
    """The first lossy frame alone, without its transparency. Empty if the file is lossless."""
    at = 12
    while at + 8 <= len(data) and (name := data[at : at + 4]) != b"VP8L":
        size = int.from_bytes(data[at + 4 : at + 8], "little")
        end = at + 8 + size + size % 2
        if name == b"VP8 ":
            body = b"WEBP" + data[at:end]
            return b"RIFF" + len(body).to_bytes(4, "little") + body
        at = at + 24 if name == b"ANMF" else end  # a frame's chunks follow its own header
    return b""
