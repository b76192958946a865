"""Floods the floor inside the outer wall, and finds the two letters that stand at one patch of it."""

from collections import defaultdict

import cv2
import numpy as np
from PIL import Image

from pixelproof.kit.palette import BLACK, BLUE
from pixelproof.kit.see.blobs import blobs
from pixelproof.kit.see.colour import near, pixels_of
from pixelproof.kit.see.text import read_glyph


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    walls = near(pixels, BLACK, 80)
    left, top, width, height = cv2.boundingRect(walls.astype(np.uint8))
    if min(width, height) < 100:
        raise ValueError("There is no maze.")
    # Cropping a pixel into the outer wall leaves no way round the outside.
    floor = ~walls[top + 1 : top + height - 1, left + 1 : left + width - 1]
    _, patches = cv2.connectedComponents(floor.astype(np.uint8), connectivity=4)
    letters = defaultdict(list)
    for glyph in blobs(near(pixels, BLUE, 70), min_area=60):
        x = np.clip(glyph.left + glyph.width // 2 - left - 1, 0, width - 3)
        y = np.clip(glyph.top + glyph.height // 2 - top - 1, 0, height - 3)
        if not floor[y, x]:
            raise ValueError("A letter has no opening beside it.")
        letters[patches[y, x]].append(read_glyph(glyph.mask))
    joined = [sorted(group) for group in letters.values() if len(group) > 1]
    if [len(group) for group in joined] != [2]:
        raise ValueError("There is not exactly one pair of connected openings.")
    return ", ".join(joined[0])
