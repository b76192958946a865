"""Lays the reference's two furthest stars on every like pair in the sky, and looks for the others."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pixelproof.kit.see.blobs import blobs
from pixelproof.kit.see.colour import near, pixels_of
from pixelproof.kit.see.panels import Panel, two_panels

MOST_TURN = 21  # degrees: the question's 20, and one for error in measuring
TOLERANCE = 1.5  # pixels


def decision_from_image(image: Image.Image) -> str:
    reference, sky = (_stars(panel) for panel in two_panels(pixels_of(image)))
    spans = reference - reference[:, None]
    start, end = np.unravel_index(np.abs(spans).argmax(), spans.shape)
    ratios = (sky - sky[:, None]) / spans[start, end]
    same_length = np.abs(np.abs(ratios) - 1) * np.abs(spans[start, end]) < TOLERANCE
    copies = set()
    for first, second in np.argwhere(same_length & (np.abs(np.angle(ratios, deg=True)) < MOST_TURN)):
        expected = sky[first] + spans[start] * ratios[first, second]
        gaps = np.abs(expected[:, None] - sky)
        if gaps.min(axis=1).max() < TOLERANCE:
            copies.add(frozenset(gaps.argmin(axis=1).tolist()))
    return str(len(copies))


def _stars(panel: Panel) -> NDArray[np.complex128]:
    """Each star's centre, as x + iy."""
    found = blobs(near(panel.pixels, (255, 255, 255), tolerance=110))
    if len(found) < 3:
        raise ValueError("A panel has too few stars.")
    return np.array([complex(*star.centre) for star in found])
