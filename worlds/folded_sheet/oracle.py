"""Fits a line to each row of dashes, reflects the punch in them, and reads the letters where it lands."""

import cmath

import cv2
import numpy as np
from PIL import Image

from pixelproof.kit.palette import BLACK, BLUE, RED
from pixelproof.kit.see.colour import Mask, near, pixels_of
from pixelproof.kit.see.probe import label_at, only_blob

LEAST_VOTES = 120  # more than any line that only cuts across the dashes can collect


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    punch = only_blob(near(pixels, RED), "punch")
    holes = [complex(*punch.centre)]
    for distance, normal in _folds(near(pixels, BLUE)):
        holes += [hole - 2 * ((hole / normal).real - distance) * normal for hole in holes]
    if len(holes) == 1:
        raise ValueError("There is no fold.")
    dark, reach = near(pixels, BLACK, 80), punch.width * 2 // 3
    return ", ".join(sorted({label_at(dark, (hole.real, hole.imag), (reach, reach)) for hole in holes[1:]}))


def _folds(dashes: Mask) -> list[tuple[float, complex]]:
    """Each line's distance from the origin and its unit normal."""
    found = cv2.HoughLines(dashes.astype(np.uint8), 1, np.pi / 180, LEAST_VOTES)
    folds: list[tuple[float, complex]] = []
    for distance, angle in [] if found is None else found.reshape(-1, 2).tolist():
        normal = cmath.rect(1, angle)
        # The strongest come first, and a nearly parallel one is the same fold again.
        if all(abs((normal / other).imag) > 0.3 for _, other in folds):
            folds.append((distance, normal))
    return folds
