"""Bare RGB pixels: all that passes from the renderer to the inverse program."""

import io
import struct
import zlib
from dataclasses import dataclass, field
from typing import Self

from PIL import Image


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    rgb: bytes | bytearray = field(repr=False)  # keep the picture, not this: SharedMemory reuses the buffer

    @classmethod
    def from_png(cls, png: bytes) -> Self:
        with Image.open(io.BytesIO(png)) as image:
            return cls(image.width, image.height, image.convert("RGB").tobytes())

    def image(self) -> Image.Image:
        return Image.frombytes("RGB", (self.width, self.height), self.rgb)

    def png(self) -> bytes:
        """Made from the pixels alone, so it carries no metadata.

        Pillow always searches for row filters, which on drawings takes three times as long for a larger file.
        """
        stride = 3 * self.width
        rows = b"\0".join([b"", *(self.rgb[at : at + stride] for at in range(0, len(self.rgb), stride))])
        header = struct.pack("!IIBBBBB", self.width, self.height, 8, 2, 0, 0, 0)  # 8-bit RGB
        chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows, 3), b"IEND")
        return b"\x89PNG\r\n\x1a\n" + b"".join(
            struct.pack("!I", len(chunk) - 4) + chunk + struct.pack("!I", zlib.crc32(chunk))
            for chunk in chunks
        )
