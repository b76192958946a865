"""Takes each blue disc's stripe direction from the brightness gradients inside it, and compares the two."""

import cmath
import math

import cv2
import numpy as np
from PIL import Image

from pixelproof.kit.see.blobs import Blob, blobs
from pixelproof.kit.see.colour import Pixels, pixels_of


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    blue = (cv2.subtract(pixels[..., 2], pixels[..., 0]) > 80).astype(np.uint8)
    # The rim runs every way, so it is left out.
    discs = blobs(cv2.erode(blue, np.ones((7, 7), np.uint8)) > 0, min_area=200)
    if len(discs) != 2:
        raise ValueError(f"There are {len(discs)} blue discs.")
    degrees = abs(math.degrees(cmath.phase(_grain(pixels, discs[0]) / _grain(pixels, discs[1])))) / 2
    if abs(math.remainder(degrees, 30)) > 10:
        raise ValueError(f"An angle of {degrees:.0f} degrees is near none of the options.")
    return str(30 * round(degrees / 30))


def _grain(pixels: Pixels, disc: Blob) -> complex:
    """The sum of squared gradients. Squaring makes both edges of a stripe agree, and doubles angles."""
    shade = pixels[disc.window][..., 1]
    slopes = (cv2.Scharr(shade, cv2.CV_64F, 1, 0) + 1j * cv2.Scharr(shade, cv2.CV_64F, 0, 1))[disc.mask]
    grain = complex((slopes**2).sum())
    if abs(grain) <= 0.5 * (np.abs(slopes) ** 2).sum():
        raise ValueError("A blue disc has no stripes.")
    return grain
