"""Sorts the shapes into groups by colour and outline, and counts the groups of one."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pixelproof.kit.see.blobs import Blob, blobs
from pixelproof.kit.see.colour import Mask, Pixels, ink, pixels_of
from pixelproof.kit.see.shapes import rims, same_shape


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    solid = ink(pixels)
    outlines = blobs(rims(solid))
    if not outlines:
        raise ValueError("There are no shapes.")
    colours = {outline: _colour(pixels, solid, outline) for outline in outlines}

    def are_twins(one: Blob, other: Blob) -> bool:
        return bool(np.abs(colours[one] - colours[other]).max() < 30) and same_shape(one, other)

    groups: list[list[Blob]] = []
    for outline in outlines:
        twins = next((group for group in groups if are_twins(group[0], outline)), None)
        if twins is None:
            groups.append([outline])
        else:
            twins.append(outline)
    return str(sum(len(group) == 1 for group in groups))


def _colour(pixels: Pixels, solid: Mask, outline: Blob) -> NDArray[np.int_]:
    """The colour just inside the outline. Its darkest pixel is not blended with the paper."""
    inside = pixels[outline.window][outline.mask & solid[outline.window]].astype(int)
    return np.asarray(inside[inside.sum(axis=1).argmin()])
