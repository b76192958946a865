"""Finds the long tick on either side of the pointer, reads their numbers, and interpolates between them."""

import numpy as np
from PIL import Image

from pixelproof.kit.palette import BLACK, ORANGE
from pixelproof.kit.see.blobs import blobs
from pixelproof.kit.see.colour import near, pixels_of
from pixelproof.kit.see.probe import label_at, only_blob
from pixelproof.kit.see.text import DIGITS

LONG_TICKS_ONLY = 15  # pixels below the scale's line
NUMBERS = 32


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    pointer = only_blob(near(pixels, ORANGE), "orange pointer")
    x = pointer.centre[0]
    below = near(pixels, BLACK, 100)[pointer.top :]
    scale = below[int(below[:, round(x)].argmax()) :]
    if len(scale) < NUMBERS or not scale[0, round(x)]:
        raise ValueError("There is no scale under the pointer.")
    ticks = [tick.centre[0] for tick in blobs(scale[None, LONG_TICKS_ONLY], min_area=1)]
    before, after = [tick for tick in ticks if tick < x], [tick for tick in ticks if tick > x]
    if not before or not after:
        raise ValueError("The pointer is not between two numbers.")
    ends = max(before), min(after)
    numbers = [int(label_at(scale, (end, NUMBERS), (35, 10), DIGITS)) for end in ends]
    # Rounding to a whole step first keeps a pixel's error from growing with the size of the step.
    steps = len(blobs(scale[None, LONG_TICKS_ONLY // 2, round(ends[0]) : round(ends[1]) + 1], min_area=1)) - 1
    step = round((x - ends[0]) / (ends[1] - ends[0]) * steps)
    return str(round(np.interp(step, [0, steps], numbers)))
