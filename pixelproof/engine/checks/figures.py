"""Finds out whether a world's images are only a few figures, moved about."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops

from pixelproof.engine.masking import border_colour
from pixelproof.engine.picture import Picture

_FEW = 16
_ALIKE = 0.1  # of the figure's strongest contrast


class Figures:
    """A figure is all that an image has on its paper, wherever that lies."""

    def __init__(self) -> None:
        self._seen: list[NDArray[np.int16]] = []
        self._numbers: dict[int, int] = {}

    def add(self, seed: int, picture: Picture) -> None:
        if len(self._seen) > _FEW:
            return
        figure = _centred(picture)
        number = next((n for n, other in enumerate(self._seen) if _alike(figure, other)), len(self._seen))
        if number == len(self._seen):
            self._seen.append(figure)
        self._numbers[seed] = number

    @property
    def few(self) -> dict[int, int]:
        """Each seed's figure, by number. Empty if there are more than a few."""
        return self._numbers if len(self._seen) <= _FEW else {}


def _centred(picture: Picture) -> NDArray[np.int16]:
    """Blurred and set on its centre of mass, so that a move by part of a pixel changes nothing either."""
    image = picture.image()
    ink = ImageChops.difference(image, Image.new("RGB", image.size, border_colour(picture)))
    mass = np.asarray(ink.convert("L"))
    x, y = (
        np.average(np.arange(len(sums)), weights=sums) if sums.any() else 0
        for sums in (mass.sum(axis=0), mass.sum(axis=1))
    )
    width, height, scale = picture.width, picture.height, max(3, max(image.size) // 256)
    around = ink.crop(
        (math.floor(x) - width, math.floor(y) - height, math.floor(x) + width + 1, math.floor(y) + height + 1)
    )
    size = (math.ceil(2 * width / scale), math.ceil(2 * height / scale))
    box = (x % 1, y % 1, x % 1 + 2 * width, y % 1 + 2 * height)
    return np.asarray(around.resize(size, Image.Resampling.BILINEAR, box), np.int16)


def _alike(one: NDArray[np.int16], other: NDArray[np.int16]) -> bool:
    return one.shape == other.shape and bool(np.abs(one - other).max() <= _ALIKE * one.max())
