"""Finds each named shape among the blobs of its colour, by its dents and by how well it fills its bounds."""

import re

import cv2
import numpy as np
from PIL import Image

from pixelproof.kit.palette import BLACK, BLUE, GREEN, ORANGE, PINK
from pixelproof.kit.see.blobs import Blob, blobs
from pixelproof.kit.see.colour import Pixels, near, pixels_of

COLOURS = {"black": BLACK, "blue": BLUE, "green": GREEN, "orange": ORANGE, "pink": PINK}


def decision_from_image(image: Image.Image, question: str) -> str:
    pixels = pixels_of(image)
    subject, anchor = (_find(pixels, *name) for name in re.findall(r"the (\w+) (\w+)", question))
    rows, columns = zip(subject.window, anchor.window, strict=True)
    return f"{_order(*rows, 'above', 'below')} and to the {_order(*columns, 'left', 'right')}"


def _find(pixels: Pixels, colour: str, form: str) -> Blob:
    found = [blob for blob in blobs(near(pixels, COLOURS[colour]), min_area=300) if _form(blob) == form]
    if len(found) != 1:
        raise ValueError(f"Expected one {colour} {form} and found {len(found)}.")
    return found[0]


def _form(blob: Blob) -> str:
    hull = cv2.contourArea(cv2.convexHull(np.argwhere(blob.mask).astype(np.int32)))
    filled = blob.area / blob.mask.size
    if blob.area < 0.88 * hull:
        return "cross" if filled > 0.47 else "star"
    return "square" if filled > 0.9 else "circle" if filled > 0.65 else "triangle"


def _order(first: slice, second: slice, before: str, after: str) -> str:
    if first.stop > second.start and second.stop > first.start:
        raise ValueError(f"Neither shape is wholly {before} or {after}.")
    return before if first.start < second.start else after
