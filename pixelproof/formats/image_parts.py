"""Cuts the metadata out of PNG, JPEG and WebP files, which is far quicker than encoding their pixels again."""

import re
import zlib

PNG_START = b"\x89PNG\r\n\x1a\n"
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")


def png_chunks(data: bytes) -> list[tuple[bytes, bytes]]:
    """Each chunk's name and content, up to the end mark."""
    chunks, at = [], len(PNG_START)
    while at + 8 <= len(data) and (name := data[at + 4 : at + 8]) != b"IEND":
        end = at + 8 + int.from_bytes(data[at : at + 4])
        chunks.append((name, data[at + 8 : end]))
        at = end + 4
    return chunks


def bare_png(chunks: list[tuple[bytes, bytes]]) -> bytes:
    """With fresh checksums: a browser refuses a wrong one that Pillow lets pass."""
    parts = [PNG_START]
    for name, content in [*chunks, (b"IEND", b"")]:
        if name in (b"IHDR", b"IDAT", b"IEND"):
            parts += (
                len(content).to_bytes(4),
                name,
                content,
                zlib.crc32(content, zlib.crc32(name)).to_bytes(4),
            )
    return b"".join(parts)


def bare_jpeg(data: bytes) -> bytes:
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
