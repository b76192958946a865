"""From an image to masks of the colours in it."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pixelproof.kit.palette import Colour

Pixels = NDArray[np.uint8]
Mask = NDArray[np.bool_]


def pixels_of(image: Image.Image) -> Pixels:
    """Rows, columns and RGB."""
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def near(pixels: Pixels, colour: Colour, tolerance: int = 40) -> Mask:
    """Where every channel is within `tolerance` of the colour."""
    target = np.array(colour)
    return np.asarray(cv2.inRange(pixels, target - tolerance, target + tolerance) > 0)


def ink(pixels: Pixels, paper: Colour = (255, 255, 255), tolerance: int = 60) -> Mask:
    """Where anything is drawn on the paper."""
    return ~near(pixels, paper, tolerance)
