"""Reads each segment's letter and the height of its curve, and compares the two segments of each letter."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pixelproof.kit.palette import BLACK, BLUE
from pixelproof.kit.see.colour import Pixels, near, pixels_of
from pixelproof.kit.see.panels import panels
from pixelproof.kit.see.text import read_label


def decision_from_image(image: Image.Image) -> str:
    curves = defaultdict(list)
    for segment in panels(pixels_of(image)):
        curves[read_label(near(segment.pixels, BLACK, tolerance=110))].append(_heights(segment.pixels))
    if not curves or any(len(pair) != 2 or len(pair[0]) != len(pair[1]) for pair in curves.values()):
        raise ValueError("The segments do not pair off.")
    gaps = {letter: np.abs(first - second).max() for letter, (first, second) in curves.items()}
    if any(3 < gap < 12 for gap in gaps.values()):
        raise ValueError("Two segments differ too slightly to call.")
    return ", ".join(sorted(letter for letter, gap in gaps.items() if gap >= 12)) or "none"


def _heights(segment: Pixels) -> NDArray[np.float64]:
    """The middle of the curve in each column of pixels."""
    curve = near(segment, BLUE, tolerance=70)
    if not curve.any(axis=0).all():
        raise ValueError("A curve is broken.")
    return np.asarray(np.arange(len(curve)) @ curve / curve.sum(axis=0))
