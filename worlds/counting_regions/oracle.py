"""Thickens the ink until the dots of a border run together, then counts the patches of land that are left."""

import cv2
import numpy as np
from PIL import Image

from pixelproof.kit.palette import BLACK, WHITE
from pixelproof.kit.see.blobs import blobs
from pixelproof.kit.see.colour import near, pixels_of

THICKENING = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (11, 11))
LEAST_AREA = 200  # anything smaller is a nook between two borders, pinched off by the thickening


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    borders = cv2.dilate(near(pixels, BLACK, 110).astype(np.uint8), THICKENING) > 0
    regions = blobs(~borders & ~near(pixels, WHITE, 15), LEAST_AREA, diagonal=False)
    if not borders.any() or not regions:
        raise ValueError("There is no island.")
    return str(len(regions))
