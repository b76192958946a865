"""Sights along each hand from the hub, and reads the digits that lie in that direction."""

import cmath
import math

from PIL import Image

from pixelproof.kit.palette import BLACK, BLUE, ORANGE
from pixelproof.kit.see.blobs import Blob, blobs
from pixelproof.kit.see.colour import near, pixels_of
from pixelproof.kit.see.probe import only_blob
from pixelproof.kit.see.text import DIGITS, read_glyph

SIGHT = math.radians(13)  # under half the angle between two numerals


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    hub = complex(*only_blob(near(pixels, ORANGE), "hub").centre)
    hands = sorted((complex(*hand.centre) - hub for hand in blobs(near(pixels, BLUE))), key=abs)
    if len(hands) != 2:
        raise ValueError("The clock does not have two hands.")
    digits = sorted(blobs(near(pixels, BLACK, 80)), key=lambda digit: digit.left)
    return ", ".join(_numeral(digits, hub, hand) for hand in hands)


def _numeral(digits: list[Blob], hub: complex, hand: complex) -> str:
    ahead = [digit for digit in digits if abs(cmath.phase((complex(*digit.centre) - hub) / hand)) < SIGHT]
    if not ahead:
        raise ValueError("A hand points at no numeral.")
    return "".join(read_glyph(digit.mask, DIGITS) for digit in ahead)
