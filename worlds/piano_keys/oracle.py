"""Runs along the top of the keys under the bracket, and counts the dark stretches wider than a joint."""

from PIL import Image

from pixelproof.kit.palette import BLACK, BLUE
from pixelproof.kit.see.blobs import blobs
from pixelproof.kit.see.colour import near, pixels_of
from pixelproof.kit.see.probe import only_blob


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    bracket = only_blob(near(pixels, BLUE), "bracket")
    below = near(pixels, BLACK)[bracket.top :, bracket.window[1]]
    edge = int(below.any(axis=1).argmax())
    row = below[edge + 8 :][:1]  # just clear of the keyboard's outline
    if not row.any():
        raise ValueError("There are no keys under the bracket.")
    white_key = bracket.width / 7
    return str(len(blobs(row, min_area=round(white_key / 4))))
