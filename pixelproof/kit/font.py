"""The bundled font, so that text looks the same on every machine."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

_FILE = Path(__file__).parent / "fonts" / "DejaVuSans-Bold.ttf"


@lru_cache(maxsize=1024)
def lettering(text: str, size: int) -> NDArray[np.float32]:
    """The ink of `text`, from 0 to 1, cropped to its bounds."""
    font = ImageFont.truetype(_FILE, size, layout_engine=ImageFont.Layout.BASIC)
    sheet = Image.new("L", (int(font.getlength(text)) + 2 * size, 3 * size))
    ImageDraw.Draw(sheet).text((size, size), text, fill=255, font=font)
    ink = np.asarray(sheet.crop(sheet.getbbox()), dtype=np.float32) / np.float32(255)
    ink.flags.writeable = False
    return ink
