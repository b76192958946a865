"""Names every cell by the labels above it and to its left, and compares the two cells of each name."""

from collections import defaultdict
from functools import cache

import cv2
import numpy as np
from PIL import Image

from pixelproof.kit.palette import BLACK
from pixelproof.kit.see.blobs import Blob, blobs
from pixelproof.kit.see.colour import Pixels, near, pixels_of
from pixelproof.kit.see.panels import panels
from pixelproof.kit.see.text import DIGITS, LETTERS, read_glyph


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    glyphs = blobs(near(pixels, BLACK, tolerance=90))

    @cache
    def read(glyph: Blob, alphabet: str) -> str:
        return read_glyph(glyph.mask, alphabet)

    cells = defaultdict(list)
    for cell in panels(pixels):
        above = [glyph for glyph in glyphs if cell.left < glyph.left < cell.right and glyph.top < cell.top]
        beside = [glyph for glyph in glyphs if cell.top < glyph.top < cell.bottom and glyph.left < cell.left]
        if not above or not beside:
            raise ValueError("A cell has no label.")
        number = max(beside, key=lambda glyph: glyph.left)
        cells[read(above[0], LETTERS) + read(number, DIGITS)].append(cell.pixels)
    if not cells or any(len(pair) != 2 or pair[0].shape != pair[1].shape for pair in cells.values()):
        raise ValueError("The cells do not pair off.")
    return ", ".join(sorted(name for name, pair in cells.items() if _differ(*pair))) or "none"


def _differ(one: Pixels, other: Pixels) -> bool:
    changed = 1 - near(np.asarray(cv2.absdiff(one, other), np.uint8), (0, 0, 0), tolerance=40).mean()
    if 0.005 < changed < 0.04:
        raise ValueError("Two cells differ too slightly to call.")
    return bool(changed >= 0.04)
