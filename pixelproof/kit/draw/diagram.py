"""The small parts that diagrams are made of."""

import math
from collections.abc import Sequence

import numpy as np

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.palette import Colour


def polar(centre: Sequence[float], radius: float, degrees: float) -> list[float]:
    """The point at a bearing from `centre`: 0 degrees is to the right, and 90 is DOWN (clockwise)."""
    angle = math.radians(degrees)
    return [centre[0] + radius * math.cos(angle), centre[1] + radius * math.sin(angle)]


def arc(centre: Sequence[float], radius: float, start: float, end: float) -> list[list[float]]:
    """Points on a circle from one bearing to another, clockwise if `end` is the greater."""
    steps = math.ceil(abs(end - start) / 10)
    return [polar(centre, radius, degrees) for degrees in np.linspace(start, end, steps + 1).tolist()]


def arrowhead(canvas: Canvas, base: Sequence[float], tip: Sequence[float], colour: Colour) -> None:
    """A filled triangle from the middle of its base to its tip, as wide as it is long."""
    across = np.array([base[1] - tip[1], tip[0] - base[0]]) / 2
    canvas.polygon([np.add(base, across), np.asarray(tip), np.subtract(base, across)], colour)


def dashed_line(canvas: Canvas, start: Sequence[float], end: Sequence[float], colour: Colour) -> None:
    """A straight line of dashes, with one at each end."""
    dashes = max(1, round(math.dist(start, end) / 24))
    for dash in np.linspace(start, end, 2 * dashes).reshape(dashes, 2, 2):
        canvas.line(dash, colour)


def word_on_line(canvas: Canvas, centre: Sequence[float], word: str, size: float) -> None:
    """A capitalised word or a number. Words at one height share a baseline, whether or not a letter has a tail."""
    tail = 0.1 * size if set(word) & set("gjpqyJQ") else 0
    canvas.text((centre[0], centre[1] + tail), word, size)
