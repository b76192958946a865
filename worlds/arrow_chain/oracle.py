"""Reads the direction of each arrow on the way, and walks over the pixels until it steps on another disc."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pixelproof.kit.palette import BLACK, ORANGE, WHITE
from pixelproof.kit.see.blobs import Blob, blobs
from pixelproof.kit.see.colour import Pixels, ink, near, pixels_of
from pixelproof.kit.see.text import read_glyph


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    discs = blobs(ink(pixels, tolerance=25), min_area=600)
    starts = [disc for disc in discs if near(pixels[disc.window], ORANGE).mean() > 0.3]
    if len(starts) != 1:
        raise ValueError("There is not exactly one orange disc.")
    owners = np.full(pixels.shape[:2], -1, np.int16)
    for index, disc in enumerate(discs):
        owners[disc.window][disc.mask] = index
    disc = starts[0]
    for _ in discs:
        arrow = np.argwhere(near(pixels[disc.window], BLACK, 70))[:, ::-1]
        if len(arrow) < 60:
            return _letter(pixels, disc)
        path = np.rint(disc.centre + np.arange(disc.width, max(owners.shape))[:, None] * _direction(arrow))
        x, y = path[((path >= 0) & (path < image.size)).all(axis=1)].astype(int).T
        hits = owners[y, x][owners[y, x] >= 0]
        if not len(hits):
            raise ValueError("An arrow points at nothing.")
        disc = discs[hits[0]]
    raise ValueError("The chain runs in a circle.")


def _direction(arrow: NDArray[np.intp]) -> NDArray[np.float64]:
    """Along the arrow's long axis, towards the end that is wider."""
    spread = arrow - arrow.mean(axis=0)
    across, along = np.linalg.eigh(spread.T @ spread)[1].T
    return np.asarray(along * np.sign((spread @ along) @ (spread @ across) ** 2))


def _letter(pixels: Pixels, disc: Blob) -> str:
    face = np.zeros(disc.mask.shape, np.uint8)
    cv2.circle(face, (disc.width // 2, disc.height // 2), disc.width // 2 - 4, (1,), cv2.FILLED)
    glyphs = blobs(near(pixels[disc.window], WHITE, 110) & (face > 0))
    if len(glyphs) != 1:
        raise ValueError("A disc holds neither an arrow nor a letter.")
    return read_glyph(glyphs[0].mask)
