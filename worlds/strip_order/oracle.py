"""Sorts the strips by their printed numbers, and follows the straight wire across each in turn."""

from PIL import Image

from pixelproof.kit.palette import BLACK, BLUE
from pixelproof.kit.see.blobs import Blob, blobs
from pixelproof.kit.see.colour import Mask, ink, near, pixels_of
from pixelproof.kit.see.probe import label_at, share_along
from pixelproof.kit.see.text import DIGITS, read_glyph


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    dark, wires = near(pixels, BLACK, 80), near(pixels, BLUE)
    strips = blobs(ink(pixels, tolerance=12), min_area=5000)
    numbered = {int(label_at(dark, (s.centre[0], s.top - 40), (40, 35), DIGITS)): s for s in strips}
    if not strips or sorted(numbered) != list(range(1, len(strips) + 1)):
        raise ValueError("The strips are not numbered from 1 upwards.")
    margin = min(strip.left for strip in strips)
    rows = {
        read_glyph(letter.mask): letter.top + (letter.height - 1) / 2
        for letter in blobs(dark)
        if letter.left < margin
    }
    row = "C"
    if row not in rows:
        raise ValueError("There is no row C.")
    for number in sorted(numbered):
        row = _cross(wires, numbered[number], rows, row)
    return row


def _cross(wires: Mask, strip: Blob, rows: dict[str, float], row: str) -> str:
    left, right = strip.left + 2.5, strip.left + strip.width - 3.5
    exits = [name for name, y in rows.items() if share_along(wires, (left, rows[row]), (right, y)) > 0.8]
    if len(exits) != 1:
        raise ValueError(f"{len(exits)} wires cross a strip from row {row}.")
    return exits[0]
