"""The discs are all of one size, so the commoner colour covers more pixels."""

import numpy as np
from PIL import Image


def decision_from_image(image: Image.Image) -> str:
    pixels = np.asarray(image, dtype=np.int16)
    ink = pixels[pixels.sum(axis=2) < 450]
    return "blue" if 2 * (ink[:, 2] > ink[:, 0]).sum() > len(ink) else "orange"
