"""Takes the year's colour from the legend, finds that bar over the city's name, and reads it off the axis."""

import re

import numpy as np
from PIL import Image

from pixelproof.kit.palette import BLACK
from pixelproof.kit.see.blobs import blobs
from pixelproof.kit.see.colour import near, pixels_of
from pixelproof.kit.see.probe import only_blob
from pixelproof.kit.see.text import DIGITS, read_label
from pixelproof.kit.see.words import find_word, words


def decision_from_image(image: Image.Image, question: str) -> str:
    ((city, year),) = re.findall(r"for (\w+) in (\d+)\?", question)
    pixels = pixels_of(image)
    dark = near(pixels, BLACK, 90)
    axes = only_blob(dark, "pair of axes", min_area=1000)
    dark[axes.window] &= ~axes.mask
    printed = words(dark, gap=7)

    below = axes.top + axes.height
    name = find_word([word for word in printed if word.top > below], city)
    legend = [word for word in printed if axes.top - 50 < word.top < axes.top - 20]
    (key,) = (word for word in legend if read_label(word.mask, DIGITS) == year)
    colour = pixels[round(key.centre[1]), key.left - 20].tolist()
    bars = [bar for bar in blobs(near(pixels, colour), min_area=60) if bar.top + bar.height > below - 6]
    own = min(bars, key=lambda bar: abs(bar.centre[0] - name.centre[0]))

    ticks = sorted((word for word in printed if word.centre[0] < axes.left), key=lambda word: word.top)
    values = [int(read_label(tick.mask, DIGITS)) for tick in ticks]
    half_step = (values[0] - values[1]) // 2
    value = round(np.interp(own.top, [tick.centre[1] for tick in ticks], values) / half_step) * half_step
    return f"{value}|{sum(bar.top < own.top for bar in bars)}"
