"""Joins equal letters into lines, reflects the dots in each, and sees in which one they land on dots."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pixelproof.kit.palette import BLACK, BLUE, GREEN, ORANGE
from pixelproof.kit.see.blobs import blobs
from pixelproof.kit.see.colour import near, pixels_of
from pixelproof.kit.see.text import read_glyph


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    clouds = [
        np.array([complex(*dot.centre) for dot in blobs(near(pixels, colour))])
        for colour in (BLUE, ORANGE, GREEN)
    ]
    count = sum(len(dots) for dots in clouds)
    ends = defaultdict(list)
    for letter in blobs(near(pixels, BLACK, 80)):
        middle = complex(letter.left + (letter.width - 1) / 2, letter.top + (letter.height - 1) / 2)
        ends[read_glyph(letter.mask)].append(middle)
    if not count or any(len(pair) != 2 for pair in ends.values()):
        raise ValueError("There are no dots, or a line lacks a letter.")
    mirrors = [
        letter
        for letter, pair in ends.items()
        if sum(_with_twins(dots, *pair) for dots in clouds) > 0.6 * count
    ]
    if len(mirrors) != 1:
        raise ValueError(f"The cloud is symmetric across {len(mirrors)} of the lines.")
    return mirrors[0]


def _with_twins(dots: NDArray[np.complex128], start: complex, end: complex) -> int:
    along = (dots - start) * abs(end - start) / (end - start)  # the line becomes the real axis
    return int((np.abs(along[:, None] - along.conj()) < 4).any(axis=1).sum())
