"""Bare RGB pixels: all that passes from the renderer to the inverse program."""

import hashlib
import io
from dataclasses import dataclass, field
from typing import Self

from PIL import Image


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    rgb: bytes = field(repr=False)

    @classmethod
    def from_png(cls, png: bytes) -> Self:
        with Image.open(io.BytesIO(png)) as image:
            return cls(image.width, image.height, image.convert("RGB").tobytes())

    def digest(self) -> str:
        """The same for the same pixels, however a file encodes them."""
        digest = hashlib.sha256(f"{self.width}x{self.height}:".encode())
        digest.update(self.rgb)
        return digest.hexdigest()

    def image(self) -> Image.Image:
        return Image.frombytes("RGB", (self.width, self.height), self.rgb)

    def png(self) -> bytes:
        """Made from the pixels alone, so it carries no metadata."""
        file = io.BytesIO()
        self.image().save(file, "PNG", compress_level=3)
        return file.getvalue()
