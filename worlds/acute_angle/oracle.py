"""The angle is acute if the directions from the dot to its two arms have a positive dot product."""

import numpy as np
from PIL import Image

from pixelproof.kit.palette import BLUE, ORANGE
from pixelproof.kit.see.blobs import blobs
from pixelproof.kit.see.colour import near, pixels_of


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    dots, arms = blobs(near(pixels, ORANGE)), blobs(near(pixels, BLUE))
    if len(dots) != 1 or len(arms) != 2:
        raise ValueError("There is not one dot with two arms.")
    first, second = (np.subtract(arm.centre, dots[0].centre) for arm in arms)
    return "yes" if first @ second > 0 else "no"
