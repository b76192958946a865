"""Counts the blue shapes that fill the smallest triangle around them. A square fills only half of it."""

import cv2
import numpy as np
from PIL import Image

from pixelproof.kit.palette import BLUE
from pixelproof.kit.see.blobs import Blob, blobs
from pixelproof.kit.see.colour import near, pixels_of


def _is_triangle(shape: Blob) -> bool:
    hull = cv2.convexHull(np.argwhere(shape.mask).astype(np.float32))
    area, _ = cv2.minEnclosingTriangle(hull)
    return cv2.contourArea(hull) > 0.75 * area


def decision_from_image(image: Image.Image) -> str:
    shapes = blobs(near(pixels_of(image), BLUE))
    if not shapes:
        raise ValueError("There are no blue shapes.")
    return str(sum(map(_is_triangle, shapes)))
