"""Draws a matrix puzzle's panels as one picture: the matrix with its gap, and below it the lettered choices."""

import io
import math
from collections.abc import Callable, Sequence
from functools import cache
from string import ascii_uppercase

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pixelproof.errors import InputError
from pixelproof.formats.images import png_bytes, read_picture
from pixelproof.formats.reading.arrays import LargeArray
from pixelproof.formats.reading.image_cells import images_in
from pixelproof.formats.recipes.schema import Panels

_GAP, _CAPTION, _IN_A_LINE = 12, 36, 4
_LONGEST_SIDE = 1024


def draw_panels(cells: Sequence[object], panels: Panels, read: Callable[[object], bytes]) -> bytes:
    """Each cell is an array of panels, or lists images that `read` fetches."""
    pictures = [picture for cell in cells for picture in _pictures(cell, panels, read)]
    matrix, choices = pictures[: panels.matrix], pictures[panels.matrix :]
    if not 2 <= len(choices) <= len(ascii_uppercase):
        raise InputError(
            f"the row has {len(pictures)} panels, for a matrix of {panels.matrix} and its choices"
        )
    width, height = (max(picture.size[axis] for picture in pictures) + _GAP for axis in (0, 1))
    if max(width, height) > _LONGEST_SIDE:
        raise InputError(f"a panel is over {_LONGEST_SIDE - _GAP} pixels long")
    side, lines = math.isqrt(panels.matrix + 1), math.ceil(len(choices) / _IN_A_LINE)
    top = side * height + 3 * _GAP
    sheet = Image.new("RGB", (_IN_A_LINE * width + _GAP, top + lines * (height + _CAPTION)), "white")
    pen = ImageDraw.Draw(sheet)

    def place(picture: Image.Image, x: int, y: int) -> None:
        sheet.paste(
            picture, (x + (width - _GAP - picture.width) // 2, y + (height - _GAP - picture.height) // 2)
        )
        pen.rectangle((x - 1, y - 1, x + width - _GAP, y + height - _GAP), outline="black")

    left = _GAP + (_IN_A_LINE - side) * width // 2
    for number, picture in enumerate([*matrix, _glyph("?", max(1, height // 30))]):
        place(picture, left + number % side * width, _GAP + number // side * height)
    pen.line((0, top - 3 * _GAP // 2, sheet.width, top - 3 * _GAP // 2), fill="grey")
    for number, picture in enumerate(choices):
        x, y = _GAP + number % _IN_A_LINE * width, top + number // _IN_A_LINE * (height + _CAPTION)
        letter = _glyph(ascii_uppercase[number], 3)
        sheet.paste(letter, (x + (width - _GAP - letter.width) // 2, y + height - _GAP + 2))
        place(picture, x, y)
    return png_bytes(sheet)


def _pictures(cell: object, panels: Panels, read: Callable[[object], bytes]) -> list[Image.Image]:
    if not isinstance(cell, LargeArray):
        return [Image.open(io.BytesIO(read_picture(read(each)).shown)) for each in images_in(cell)]
    array = cell.load()
    if panels.shape and array.size == math.prod(panels.shape):
        array = array.reshape(panels.shape)
    if array.ndim != 3 or array.dtype.kind not in "iuf" or array.shape != (panels.shape or array.shape):
        raise InputError(
            f"the panels are {array.dtype} in the shape {array.shape}, not {panels.shape or 'pictures'}"
        )
    return [Image.fromarray(panel) for panel in np.nan_to_num(array).clip(0, 255).astype(np.uint8)]


@cache
def _glyph(character: str, scale: int) -> Image.Image:
    """In Pillow's bitmap font, which gives the same pixels everywhere, and so the same content hash."""
    small = Image.new("L", (6, 11), "white")
    ImageDraw.Draw(small).text((0, 0), character, fill="black", font=ImageFont.load_default_imagefont())
    return small.resize((6 * scale, 11 * scale), Image.Resampling.NEAREST)
