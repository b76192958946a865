"""Finds the one piece of ground that the rings cut off from the rest, and reads the letter on it."""

from PIL import Image

from pixelproof.kit.palette import BLACK, BLUE
from pixelproof.kit.see.blobs import blobs
from pixelproof.kit.see.colour import near, pixels_of
from pixelproof.kit.see.text import read_label


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    ground = blobs(~near(pixels, BLUE, 60), min_area=100, diagonal=False)
    enclosed = [piece for piece in ground if piece.width < image.width]
    if len(enclosed) != 1:
        raise ValueError(f"{len(enclosed)} rings are closed.")
    return read_label(near(pixels[enclosed[0].window], BLACK, 100) & enclosed[0].mask)
