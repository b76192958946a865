"""The circles touch if their ink forms a single patch."""

from PIL import Image

from pixelproof.kit.palette import BLUE, ORANGE
from pixelproof.kit.see.blobs import blobs
from pixelproof.kit.see.colour import ink, near, pixels_of


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    for colour in (BLUE, ORANGE):
        if len(blobs(near(pixels, colour))) != 1:
            raise ValueError("There is not exactly one circle of each colour.")
    return "touching" if len(blobs(ink(pixels))) == 1 else "apart"
