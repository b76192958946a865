"""Two long cords of one colour, tangled together, with lettered beads on both."""

import math
from random import Random
from typing import Any

import numpy as np
from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.cords import draw_badge, draw_cords
from pixelproof.kit.draw.crossings import open_stretches
from pixelproof.kit.draw.curves import spline
from pixelproof.kit.draw.tangle import Tangle, grow
from pixelproof.kit.palette import BLUE, GREEN, ORANGE

Scene = dict[str, Any]

# The image's side, the length of each cord, and the number of beads on both together.
LEVELS = {1: (640, 1500, 8), 2: (704, 2400, 10), 3: (768, 3500, 14), 4: (832, 4800, 18), 5: (960, 7000, 20)}
LETTERS = "ABCDEFGHJKLMNPRTUVWZ"  # without S, and those easily taken for another letter or a digit
ROOM = 30  # from a bead's centre to any other stretch of cord
BEAD_SPACING = 56


def sample_scene(seed: int, difficulty: int = 4) -> Scene:
    random = Random(seed)
    size, length, count = LEVELS[difficulty]
    on_first = count // 2 + seed % 3 - 1

    def fill(tangle: Tangle) -> Scene | None:
        cords = [tangle.add_strand(length), tangle.add_strand(length)]
        places = [cord[end] for cord in cords for end in (0, -1)]
        free = open_stretches(tangle.curves, ROOM)
        for curve, spots, wanted in zip(tangle.curves, free, (on_first, count - on_first), strict=True):
            # One bead in each part of the cord, so that no part can be skipped.
            for part in np.array_split(curve[spots].round(1), wanted):
                options = random.sample(part.tolist(), len(part))
                apart = (at for at in options if all(math.dist(at, to) >= BEAD_SPACING for to in places))
                if (place := next(apart, None)) is None:
                    return None
                places.append(place)
        beads = dict(zip(random.sample(LETTERS[:count], count), places[4:], strict=True))
        return {"size": size, "cords": cords, "beads": beads}

    return grow(random, size, 66, fill)


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(scene["size"], scene["size"])
    draw_cords(canvas, [spline(cord, step=8) for cord in scene["cords"]], [ORANGE, ORANGE])
    for letter, place in scene["beads"].items():
        draw_badge(canvas, place, letter, BLUE)
    draw_badge(canvas, scene["cords"][0][0], "S", GREEN)
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    cord = spline(scene["cords"][0])
    reached = {}
    for letter, place in scene["beads"].items():
        distances = np.hypot(*(cord - place).T)
        if distances.min() < ROOM / 2:
            reached[int(distances.argmin())] = letter
    return ", ".join(reached[index] for index in sorted(reached))
