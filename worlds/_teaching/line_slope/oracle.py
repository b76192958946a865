"""A TEACHING EXAMPLE WITH WRONG LABELS: it makes the same mistake as the forward program in renderer.py."""

import numpy as np
from PIL import Image

from pixelproof.kit.palette import BLUE
from pixelproof.kit.see.blobs import blobs
from pixelproof.kit.see.colour import near, pixels_of

THIN = 12  # pixels: a little more than the line's width


def decision_from_image(image: Image.Image) -> str:
    lines = blobs(near(pixels_of(image), BLUE))
    if len(lines) != 1:
        raise ValueError("There is not exactly one blue line.")
    line = lines[0]
    if line.width < THIN:
        return "vertical"
    if line.height < THIN:
        return "level"
    y, x = np.nonzero(line.mask)
    return "rising" if np.cov(x, y)[0, 1] > 0 else "falling"  # the planted mistake: a larger y is lower
