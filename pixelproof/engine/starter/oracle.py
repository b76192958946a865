"""The inverse program. It gets the pixels and nothing else."""

import math

from PIL import Image

from pixelproof.kit.palette import BLACK, BLUE, ORANGE, Colour
from pixelproof.kit.see.blobs import blobs
from pixelproof.kit.see.colour import Pixels, near, pixels_of


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    black, blue, orange = (find_dot(pixels, colour) for colour in (BLACK, BLUE, ORANGE))
    return "blue" if math.dist(blue, black) < math.dist(orange, black) else "orange"


def find_dot(pixels: Pixels, colour: Colour) -> tuple[float, float]:
    dots = blobs(near(pixels, colour))
    if len(dots) != 1:  # decline rather than guess
        raise ValueError(f"Found {len(dots)} dots of the colour {colour}, not one.")
    return dots[0].centre
