"""Pairs the strokes of the two panels by place, and lays each over its partner."""

from PIL import Image

from pixelproof.kit.see.blobs import blobs
from pixelproof.kit.see.colour import ink, pixels_of
from pixelproof.kit.see.panels import two_panels
from pixelproof.kit.see.shapes import partners, same_shape


def decision_from_image(image: Image.Image) -> str:
    one, other = (blobs(ink(panel.pixels)) for panel in two_panels(pixels_of(image)))
    return str(sum(not same_shape(*pair) for pair in partners(one, other)))
