"""Reads the tokens, then plays the arrows from top to bottom by the lanes that their tips reach."""

from PIL import Image

from pixelproof.kit.palette import BLACK, BLUE
from pixelproof.kit.see.blobs import Blob, blobs
from pixelproof.kit.see.colour import near, pixels_of
from pixelproof.kit.see.text import read_glyph


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    letters = sorted(blobs(near(pixels, BLACK, 80)), key=lambda letter: letter.left)
    arrows = sorted(blobs(near(pixels, BLUE)), key=lambda arrow: arrow.top)
    if not letters or not arrows:
        raise ValueError("There are no tokens, or no swaps.")
    tokens = [read_glyph(letter.mask) for letter in letters]
    for arrow in arrows:
        first, second = _lane(letters, arrow.left), _lane(letters, arrow.left + arrow.width)
        tokens[first], tokens[second] = tokens[second], tokens[first]
    return ", ".join(tokens)


def _lane(letters: list[Blob], x: int) -> int:
    for lane, letter in enumerate(letters):
        if letter.left <= x <= letter.left + letter.width:
            return lane
    raise ValueError("An arrow ends under no token.")
