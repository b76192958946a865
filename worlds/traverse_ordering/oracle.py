"""Follows the cord from S through its crossings, and reads each bead on the way."""

from PIL import Image

from pixelproof.kit.palette import BLUE, GREEN
from pixelproof.kit.see.badges import badges
from pixelproof.kit.see.colour import ink, pixels_of
from pixelproof.kit.see.strokes import stroke_from, strokes


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    cords = strokes(ink(pixels, tolerance=120), 8, badges(pixels, BLUE) + badges(pixels, GREEN))
    if len(cords) != 2:
        raise ValueError(f"Expected two cords and found {len(cords)}.")
    return ", ".join(stroke_from(cords, "S").labels[1:])
