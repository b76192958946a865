"""Follows the cord from S, and each cord that it crosses to the letters at that cord's ends."""

from PIL import Image

from pixelproof.kit.palette import BLUE, GREEN
from pixelproof.kit.see.badges import badges
from pixelproof.kit.see.colour import ink, pixels_of
from pixelproof.kit.see.strokes import stroke_from, strokes


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    cords = strokes(ink(pixels, tolerance=120), 8, badges(pixels, BLUE) + badges(pixels, GREEN))
    path = stroke_from(cords, "S")
    letter_at: dict[int, str] = {}
    for cord in cords:
        if "S" not in cord.ends:
            if len(set(cord.ends)) != 1 or not cord.labels:
                raise ValueError("A cord does not have the same letter at both ends.")
            letter_at |= dict.fromkeys(cord.crossings, cord.labels[0])
    return ", ".join(letter_at[crossing] for crossing in path.crossings if crossing in letter_at)
