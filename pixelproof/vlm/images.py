"""The images that go to a model, as files that every server takes."""

import base64
import io
from typing import NamedTuple

from PIL import Image

_TAKEN_EVERYWHERE = ("image/png", "image/jpeg")  # llama.cpp, for one, refuses WebP
# An image that a provider refused for its size is sent again within these. As base64 that is under 5 MB.
_SMALLER_BYTES, _SMALLER_SIDE = 3_500_000, 2048


class ImageFile(NamedTuple):
    data: bytes
    media_type: str

    def pixels(self) -> Image.Image:
        with Image.open(io.BytesIO(self.data)) as opened:
            return opened.convert("RGB")

    def portable(self) -> "ImageFile":
        """The same pixels as a PNG, unless it is one already, or a JPEG."""
        if self.media_type in _TAKEN_EVERYWHERE:
            return self
        self.pixels().save(out := io.BytesIO(), "PNG")
        return ImageFile(out.getvalue(), "image/png")

    def smaller(self) -> "ImageFile":
        picture, side = self.pixels(), _SMALLER_SIDE
        if len(self.data) <= _SMALLER_BYTES and max(picture.size) <= side:
            return self
        while True:
            picture.thumbnail((side, side), Image.Resampling.LANCZOS)
            picture.save(out := io.BytesIO(), "JPEG", quality=92)
            if out.tell() <= _SMALLER_BYTES:
                return ImageFile(out.getvalue(), "image/jpeg")
            side = side * 3 // 4

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{base64.b64encode(self.data).decode()}"
