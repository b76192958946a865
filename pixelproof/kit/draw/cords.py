"""Draws curves as outlined cords that weave over and under, and the lettered badges on them."""

import math
from collections.abc import Sequence

import numpy as np

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.crossings import crossings
from pixelproof.kit.draw.curves import Curve
from pixelproof.kit.palette import BLACK, WHITE, Colour

_WIDTH = 8
_CORE = 5
_BADGE_RADIUS = 16


def draw_cords(canvas: Canvas, curves: Sequence[Curve], colours: Sequence[Colour]) -> None:
    """Evenly spaced curves, 8 pixels wide, each in its colour."""
    for curve in curves:
        canvas.line(curve, BLACK, _WIDTH)
    for curve, colour in zip(curves, colours, strict=True):
        canvas.line(curve, colour, _CORE)
    spacings = [math.dist(curve[0], curve[1]) for curve in curves]
    for crossing in crossings(curves):
        # Which passes on top depends on the place alone, so it tells nothing about the cords.
        top = int(sum(crossing.point)) % 2
        index = crossing.curves[top]
        curve, at = curves[index], crossing.distances[top] / spacings[index]
        for colour, width, reach in ((BLACK, _WIDTH, 8), (colours[index], _CORE, 12)):
            places = at + np.linspace(-reach, reach, 5) / spacings[index]
            if math.dist(curve[0], curve[-1]) < 1e-6:
                places %= len(curve) - 1
            stretch = [np.interp(places, np.arange(len(curve)), axis) for axis in curve.T]
            canvas.line(np.column_stack(stretch), colour, width)


def draw_badge(canvas: Canvas, centre: Sequence[float], letter: str, colour: Colour) -> None:
    """A white letter on a disc 32 pixels across, as `see.badges` reads it."""
    canvas.disc(centre, _BADGE_RADIUS, colour)
    canvas.text(centre, letter, 22, WHITE)
