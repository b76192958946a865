"""An anti-aliased drawing surface."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from pixelproof.kit.font import lettering
from pixelproof.kit.palette import BLACK, WHITE, Colour

_SCALE = 2  # drawn this many times larger, then averaged down
_SHIFT = 4  # OpenCV's fixed-point bits, for positions between pixels


def _fixed(points: ArrayLike) -> NDArray[np.int32]:
    centred = np.asarray(points, dtype=float) * _SCALE + (_SCALE - 1) / 2
    return np.asarray(np.rint(centred * 2**_SHIFT), dtype=np.int32)


def _thickness(width: float) -> int:
    # OpenCV's anti-aliasing adds about a pixel to each side of a stroke.
    return max(1, round(width * _SCALE) - 2)


class Canvas:
    """Points are (x, y) in pixels of the finished image, from the top left: y points DOWN."""

    def __init__(self, width: int, height: int, background: Colour = WHITE) -> None:
        self._size = (width, height)
        self._pixels = np.empty((height * _SCALE, width * _SCALE, 3), np.uint8)
        self._pixels[0] = background
        self._pixels[1:] = self._pixels[0]

    def line(self, points: ArrayLike, colour: Colour = BLACK, width: float = 3, closed: bool = False) -> None:
        """A path through the points, with round ends and joins."""
        cv2.polylines(self._pixels, [_fixed(points)], closed, colour, _thickness(width), cv2.LINE_AA, _SHIFT)

    def polygon(self, points: ArrayLike, fill: Colour) -> None:
        cv2.fillPoly(self._pixels, [_fixed(points)], fill, cv2.LINE_AA, _SHIFT)

    def box(self, left: float, top: float, right: float, bottom: float, fill: Colour) -> None:
        self.polygon([(left, top), (right, top), (right, bottom), (left, bottom)], fill)

    def disc(self, centre: Sequence[float], radius: float, fill: Colour) -> None:
        self._circle(centre, radius, fill, cv2.FILLED)

    def ring(self, centre: Sequence[float], radius: float, colour: Colour = BLACK, width: float = 3) -> None:
        self._circle(centre, radius, colour, _thickness(width))

    def text(self, centre: Sequence[float], text: str, size: float = 24, colour: Colour = BLACK) -> None:
        """Text whose ink is centred on the point. It must lie wholly on the canvas."""
        ink = lettering(text, round(size * _SCALE))[..., None]
        height, width = ink.shape[:2]
        left = round((centre[0] + 0.5) * _SCALE - width / 2)
        top = round((centre[1] + 0.5) * _SCALE - height / 2)
        under = self._pixels[max(top, 0) : top + height, max(left, 0) : left + width]
        if under.shape[:2] != (height, width):
            raise ValueError(f"The text {text!r} at {tuple(centre)} runs off the canvas.")
        under[:] = np.rint(under * (1 - ink) + np.array(colour) * ink)

    def image(self) -> Image.Image:
        return Image.fromarray(cv2.resize(self._pixels, self._size, interpolation=cv2.INTER_AREA))

    def _circle(self, centre: Sequence[float], radius: float, colour: Colour, thickness: int) -> None:
        x, y = _fixed(centre).tolist()
        size = round(radius * _SCALE * 2**_SHIFT)
        cv2.circle(self._pixels, (x, y), size, colour, thickness, cv2.LINE_AA, _SHIFT)
