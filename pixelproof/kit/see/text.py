"""Reads upright labels printed in the bundled font, at size 20 or larger."""

import string
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from pixelproof.kit.font import lettering
from pixelproof.kit.see.blobs import blobs
from pixelproof.kit.see.colour import Mask

LETTERS = string.ascii_uppercase
DIGITS = string.digits
_SIDE = 24
_LEAST_LIKENESS = 0.85


def _shape(glyph: Mask) -> NDArray[np.float32]:
    """The glyph centred in a square of a fixed size, as a unit vector."""
    height, width = glyph.shape
    scale = _SIDE / max(height, width)
    move = [
        [scale, 0, 2 + (_SIDE - 1 - (width - 1) * scale) / 2],
        [0, scale, 2 + (_SIDE - 1 - (height - 1) * scale) / 2],
    ]
    square = cv2.warpAffine(glyph.astype(np.float32), np.array(move), (_SIDE + 4, _SIDE + 4))
    vector = cv2.GaussianBlur(square, (0, 0), 0.8).ravel()
    vector -= vector.mean()
    return np.asarray(vector / np.linalg.norm(vector), dtype=np.float32)


@cache
def _templates(alphabet: str) -> NDArray[np.float32]:
    return np.stack([_shape(blobs(lettering(char, 48) > 0.5)[0].mask) for char in alphabet])


def read_glyph(glyph: Mask, alphabet: str = LETTERS) -> str:
    """The character that a tightly cropped mask shows. Raises ValueError if it is like none of them."""
    likeness = _templates(alphabet) @ _shape(glyph)
    if likeness.max() < _LEAST_LIKENESS:
        raise ValueError(f"A mark is none of the characters {alphabet}.")
    return alphabet[int(likeness.argmax())]


def read_label(mask: Mask, alphabet: str = LETTERS) -> str:
    """The characters in a mask that holds one line of text and nothing else, from left to right."""
    glyphs = sorted(blobs(mask), key=lambda blob: blob.left)
    if not glyphs:
        raise ValueError("There is no label to read.")
    return "".join(read_glyph(glyph.mask, alphabet) for glyph in glyphs)
