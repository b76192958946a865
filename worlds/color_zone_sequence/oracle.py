"""Follows the curve from S, and names each patch of colour on the way by the letter that lies in it."""

from itertools import groupby

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pixelproof.kit.palette import BLACK, BLUE, GREEN, TINTS
from pixelproof.kit.see.badges import badges
from pixelproof.kit.see.colour import Pixels, near, pixels_of
from pixelproof.kit.see.strokes import stroke_from, strokes

SHRINK = 2  # zones are large, so every second pixel is enough


def _zones(pixels: Pixels) -> NDArray[np.int32]:
    """A number for each patch of one tint, which reaches in under the curves; 0 elsewhere."""
    small = np.ascontiguousarray(pixels[::SHRINK, ::SHRINK])
    zones = np.zeros(small.shape[:2], np.int32)
    for tint in TINTS:
        # Opening drops the thin fringes where other colours blend into this one.
        patches = cv2.morphologyEx(near(small, tint, 8).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3)))
        patches = cv2.morphologyEx(patches, cv2.MORPH_CLOSE, np.ones((9, 9)))
        np.add(cv2.connectedComponents(patches)[1], zones.max(), out=zones, where=patches > 0)
    return zones


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    curve = stroke_from(strokes(near(pixels, BLACK, 80), 4, badges(pixels, GREEN)), "S")
    zones = _zones(pixels)
    letters = {}
    for badge in badges(pixels, BLUE):
        x, y = badge.centre
        letters[zones.item(round(y / SHRINK), round((x + badge.radius + 6) / SHRINK))] = badge.label
    columns, rows = (curve.points // SHRINK).T
    visited = [zone for zone in zones[rows, columns].tolist() if zone]
    if not visited or not letters.keys() >= set(visited):
        raise ValueError("The curve does not run through lettered zones.")
    return ", ".join(letters[zone] for zone, _ in groupby(visited))
