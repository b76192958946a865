"""Follows every cord through its crossings until it is back where it began."""

from PIL import Image

from pixelproof.kit.see.colour import ink, pixels_of
from pixelproof.kit.see.strokes import strokes


def decision_from_image(image: Image.Image) -> str:
    cords = strokes(ink(pixels_of(image), tolerance=120), width=8)
    if not cords or any(cord.ends for cord in cords):
        raise ValueError("The image does not show closed cords alone.")
    return str(len(cords))
