"""Finds the fruit's heading and each offered city's name, and reads the number where they meet."""

import re

from PIL import Image

from pixelproof.kit.palette import BLACK
from pixelproof.kit.see.colour import near, pixels_of
from pixelproof.kit.see.probe import label_at
from pixelproof.kit.see.text import DIGITS
from pixelproof.kit.see.words import find_word, words


def decision_from_image(image: Image.Image, question: str, options: tuple[str, ...]) -> str:
    ((number, fruit),) = re.findall(r"exactly (\d+) crates of (\w+)", question)
    dark = near(pixels_of(image), BLACK, 105)
    printed = words(dark)
    corner = find_word(printed, "City")
    headings = [word for word in printed if abs(word.centre[1] - corner.centre[1]) < 10]
    names = [word for word in printed if abs(word.centre[0] - corner.centre[0]) < 10]
    x = find_word(headings, fruit.capitalize()).centre[0]
    sold = {city: label_at(dark, (x, find_word(names, city).centre[1]), (40, 14), DIGITS) for city in options}
    matches = [city for city in options if sold[city] == number]
    if len(matches) != 1:
        raise ValueError(f"{len(matches)} of the cities sold {number}.")
    return matches[0]
