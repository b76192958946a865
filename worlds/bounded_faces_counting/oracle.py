"""Floods the paper, and counts the patches that do not reach the edge of the image."""

from PIL import Image

from pixelproof.kit.see.blobs import blobs
from pixelproof.kit.see.colour import ink, pixels_of


def decision_from_image(image: Image.Image) -> str:
    strands = ink(pixels_of(image), tolerance=120)
    if not strands.any():
        raise ValueError("There are no strands.")
    height, width = strands.shape
    patches = blobs(~strands, diagonal=False)
    return str(
        sum(0 < each.left < width - each.width and 0 < each.top < height - each.height for each in patches)
    )
