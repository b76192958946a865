"""Lays the reference over each stroke."""

from PIL import Image

from pixelproof.kit.see.blobs import blobs
from pixelproof.kit.see.colour import ink, pixels_of
from pixelproof.kit.see.panels import two_panels
from pixelproof.kit.see.shapes import same_shape


def decision_from_image(image: Image.Image) -> str:
    references, strokes = (blobs(ink(panel.pixels)) for panel in two_panels(pixels_of(image)))
    if len(references) != 1:
        raise ValueError("The small panel does not hold one stroke.")
    return str(sum(same_shape(references[0], stroke) for stroke in strokes))
