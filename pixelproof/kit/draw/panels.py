"""Pages of panels: plain cards on a grey ground, which `see.panels` finds again."""

from collections.abc import Iterable

import numpy as np

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.scatter import scatter
from pixelproof.kit.palette import WHITE, Colour

Box = tuple[int, int, int, int]  # left, top, right, bottom

REFERENCE: Box = (432, 14, 592, 174)
FIELD: Box = (14, 188, 1010, 1010)
LEFT: Box = (14, 14, 502, 946)
RIGHT: Box = (522, 14, 1010, 946)

_GROUND: Colour = (214, 218, 224)
_SHIFT = 3


def page(width: int, height: int, panels: Iterable[Box] = (), fill: Colour = WHITE) -> Canvas:
    canvas = Canvas(width, height, _GROUND)
    for box in panels:
        canvas.box(*box, fill)
    return canvas


def reference_page(fill: Colour = WHITE) -> Canvas:
    """A small titled panel, REFERENCE, above a large one, FIELD."""
    canvas = page(1024, 1024, (REFERENCE, FIELD), fill)
    canvas.text((REFERENCE[0] - 90, middle(REFERENCE)[1]), "Reference", size=26)
    return canvas


def paired_page() -> Canvas:
    """Two panels of one size, LEFT and RIGHT."""
    return page(1024, 960, (LEFT, RIGHT))


def paired_places(rng: np.random.Generator, count: int, radius: float) -> list[list[list[float]]]:
    """For each item, its centre in LEFT and in RIGHT: a few pixels off, so that subtracting panels fails."""
    centres = np.array(scatter(rng, [radius] * count, inset(LEFT, 6 + _SHIFT), gap=8 + 2 * _SHIFT))
    turns = 2 * np.pi * rng.random((count, 2))
    shifts = _SHIFT * np.stack([np.cos(turns), np.sin(turns)], axis=-1)
    places = centres[:, None] + shifts + [(0, 0), (RIGHT[0] - LEFT[0], 0)]
    return list(places.round(2).tolist())


def middle(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def inset(box: Box, margin: int) -> Box:
    return box[0] + margin, box[1] + margin, box[2] - margin, box[3] - margin
