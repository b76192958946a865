"""Covering one cell of a grid over a picture."""

import numpy as np
from numpy.typing import NDArray

from pixelproof.engine.picture import Picture

GRID = 8
_BORDER = 3
_WIDENING = 0.25  # of a cell, on each side

Colour = tuple[int, ...]


def border_colour(picture: Picture) -> Colour:
    """The median of each channel over the picture's 3 px border."""
    border = np.ones((picture.height, picture.width), bool)
    border[_BORDER:-_BORDER, _BORDER:-_BORDER] = False
    return tuple(round(float(level)) for level in np.median(_pixels(picture)[border], axis=0))


def masked(picture: Picture, row: int, column: int, colour: Colour) -> Picture:
    pixels = _pixels(picture).copy()
    pixels[_widened(row, picture.height), _widened(column, picture.width)] = colour
    return Picture(picture.width, picture.height, pixels.tobytes())


def _widened(cell: int, size: int) -> slice:
    return slice(max(0, round((cell - _WIDENING) * size / GRID)), round((cell + 1 + _WIDENING) * size / GRID))


def _pixels(picture: Picture) -> NDArray[np.uint8]:
    return np.frombuffer(picture.rgb, np.uint8).reshape(picture.height, picture.width, 3)
