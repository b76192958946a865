"""One light blue cord through a tangle of orange ones, which only the letters at their ends tell apart."""

from random import Random
from typing import Any

import numpy as np
from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.cords import draw_badge, draw_cords
from pixelproof.kit.draw.crossings import crossings
from pixelproof.kit.draw.curves import Curve, spline
from pixelproof.kit.draw.tangle import Tangle, grow
from pixelproof.kit.palette import BLUE, GREEN, ORANGE, SKY

Scene = dict[str, Any]

# The image's side, the number and length of the orange cords, and the fewest crossings to name.
LEVELS = {
    1: (640, 3, 800, 3),
    2: (688, 4, 950, 4),
    3: (736, 5, 1200, 6),
    4: (816, 6, 1500, 9),
    5: (928, 8, 1600, 12),
}


def sample_scene(seed: int, difficulty: int = 4) -> Scene:
    random = Random(seed)
    size, count, length, fewest = LEVELS[difficulty]

    def fill(tangle: Tangle) -> Scene:
        def crosses_enough(path: Curve) -> bool:
            # Near the rim, the crossed cords would be only a glance from their letters.
            if np.abs(path - size / 2).max(axis=1).min() > size / 8:
                return False
            met = _cords_met(path, tangle.curves)
            return fewest <= len(met) <= fewest + 4 and len(set(met)) > count / 2

        cords = {letter: tangle.add_strand(length) for letter in random.sample("ABCDEFGH"[:count], count)}
        return {"size": size, "cords": cords, "path": tangle.add_strand(size, crosses_enough)}

    return grow(random, size, 66, fill)


def _cords_met(path: Curve, cords: list[Curve]) -> list[int]:
    pairs = [crossing.curves for crossing in crossings([path, *cords])]
    return [other - 1 for first, other in pairs if first == 0 and other > 0]


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(scene["size"], scene["size"])
    cords = sorted(scene["cords"].items())
    curves = [spline(controls, step=8) for controls in (scene["path"], *(cord for _, cord in cords))]
    draw_cords(canvas, curves, [SKY] + [ORANGE] * len(cords))
    for letter, cord in cords:
        draw_badge(canvas, cord[0], letter, BLUE)
        draw_badge(canvas, cord[-1], letter, BLUE)
    draw_badge(canvas, scene["path"][0], "S", GREEN)
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    letters = list(scene["cords"])
    curves = [spline(scene["cords"][letter], step=6) for letter in letters]
    return ", ".join(letters[index] for index in _cords_met(spline(scene["path"], step=6), curves))
