"""Rolls a ball too big for the gaps between dots round the empty space, and names the shape it sweeps."""

import math

import cv2
import numpy as np
from PIL import Image

from pixelproof.kit.font import lettering
from pixelproof.kit.see.blobs import blobs
from pixelproof.kit.see.colour import Mask, ink, pixels_of

LETTERS = "AEGHKSUZ"
BALL = 23
OVERSHOOT = 8  # the empty space reaches about this far past the outline before it meets a dot
LEAST_OVERLAP = 0.68  # the right letter overlaps by about 0.85, and the next best by about 0.55


def decision_from_image(image: Image.Image) -> str:
    dots = ink(pixels_of(image))
    room = cv2.distanceTransform((~dots).astype(np.uint8), cv2.DIST_L2, 5)
    swept = cv2.distanceTransform((room < BALL).astype(np.uint8), cv2.DIST_L2, 5) < BALL - OVERSHOOT
    if swept.all() or not swept.any():
        raise ValueError("There is no empty area among dots.")
    shape = _standard(max(blobs(swept), key=lambda area: area.area).mask)
    overlap, letter = max((_overlap(shape, _standard(lettering(name, 200) > 0.5)), name) for name in LETTERS)
    if overlap < LEAST_OVERLAP:
        raise ValueError("The empty area is none of the letters.")
    return letter


def _standard(shape: Mask) -> Mask:
    """Centred and scaled by its moments, which a ragged outline disturbs far less than its bounds."""
    moments = cv2.moments(shape.astype(np.uint8))
    area = moments["m00"]
    scale = 18 / math.sqrt((moments["mu20"] + moments["mu02"]) / area)
    move = [[scale, 0, 40 - scale * moments["m10"] / area], [0, scale, 40 - scale * moments["m01"] / area]]
    return np.asarray(cv2.warpAffine(shape.astype(np.uint8), np.array(move), (80, 80)) > 0)


def _overlap(first: Mask, second: Mask) -> float:
    return float((first & second).sum() / (first | second).sum())
