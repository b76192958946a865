"""Each patch of connected ink is one group."""

from PIL import Image

from pixelproof.kit.palette import BLUE
from pixelproof.kit.see.blobs import blobs
from pixelproof.kit.see.colour import ink, near, pixels_of


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    dots = near(pixels, BLUE)
    patches = blobs(ink(pixels))
    if not patches:
        raise ValueError("There are no dots.")
    if not all((dots[patch.window] & patch.mask).any() for patch in patches):
        raise ValueError("A line joins no dots.")
    return str(len(patches))
