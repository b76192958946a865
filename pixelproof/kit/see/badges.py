"""Finds and reads round badges: a white letter on a coloured disc."""

from dataclasses import dataclass

import numpy as np

from pixelproof.kit.palette import WHITE, Colour
from pixelproof.kit.see.blobs import blobs
from pixelproof.kit.see.colour import Pixels, near
from pixelproof.kit.see.text import read_label


@dataclass(frozen=True)
class Badge:
    label: str
    centre: tuple[float, float]
    radius: float


def badges(pixels: Pixels, colour: Colour) -> list[Badge]:
    """Every badge of this colour. Raises ValueError if one cannot be read."""
    found = []
    for disc in blobs(near(pixels, colour), min_area=200):
        radius, (x, y) = (disc.width + disc.height) / 4, ((disc.width - 1) / 2, (disc.height - 1) / 2)
        rows, columns = np.indices(disc.mask.shape)
        letter = near(pixels[disc.window], WHITE, 125) & (np.hypot(columns - x, rows - y) < radius - 2)
        found.append(Badge(read_label(letter), (disc.left + x, disc.top + y), radius))
    return found
