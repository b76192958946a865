"""Finds whole words in the bundled font, at size 20 or larger, when the question says which to look for."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from pixelproof.kit.font import lettering
from pixelproof.kit.see.blobs import Blob, blobs
from pixelproof.kit.see.colour import Mask

_LEAST_LIKENESS = 0.85
_MOST_STRETCH = 0.15
_HEIGHT = 24


def words(mask: Mask, gap: int = 10) -> list[Blob]:
    """The mask's parts, with those no more than `gap` apart on a line taken together."""
    spread = cv2.dilate(mask.astype(np.uint8), np.ones((5, gap + 1), np.uint8))
    found = []
    for patch in blobs(spread > 0):
        own = mask[patch.window] & patch.mask
        x, y, width, height = cv2.boundingRect(own.astype(np.uint8))
        left, top = patch.left + x, patch.top + y
        centre = left + (width - 1) / 2, top + (height - 1) / 2
        found.append(Blob(left, top, own[y : y + height, x : x + width], int(own.sum()), centre))
    return found


def find_word(among: Sequence[Blob], text: str) -> Blob:
    """The word that is most like `text`. Raises ValueError if none is like it."""
    printed = lettering(text, 48)
    aspect = printed.shape[1] / printed.shape[0]
    wanted = _shape(printed, aspect)
    fitting = [word for word in among if abs(word.width / word.height / aspect - 1) < _MOST_STRETCH]
    likeness = [float(_shape(word.mask, aspect) @ wanted) for word in fitting]
    if max(likeness, default=0) < _LEAST_LIKENESS:
        raise ValueError(f"The word {text!r} is not there.")
    return fitting[int(np.argmax(likeness))]


def _shape(ink: ArrayLike, aspect: float) -> NDArray[np.float32]:
    """The ink at a fixed size, as a unit vector."""
    size = round(_HEIGHT * aspect), _HEIGHT
    small = cv2.resize(np.asarray(ink, np.float32), size, interpolation=cv2.INTER_AREA)
    vector = cv2.GaussianBlur(small, (0, 0), 1.2).ravel()
    vector -= vector.mean()
    return np.asarray(vector / (np.linalg.norm(vector) or 1), np.float32)
