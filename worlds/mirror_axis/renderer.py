"""A cloud of dots in mirrored pairs, with some strays, under six lettered lines."""

import cmath
import math
import random
from typing import Any

import numpy as np
from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.diagram import polar
from pixelproof.kit.palette import BLUE, GREEN, ORANGE

Scene = dict[str, Any]

SIZE = 800
CENTRE = (400, 400)
CLOUD = 320
SPACING = 22
LETTERS = "ABCDEF"
# Twins share a colour, which lets a person rule out a line that a few dots suit by chance.
COLOURS = (BLUE, ORANGE, GREEN)
FAINT = (190, 190, 190)
CLUMPS_PAIRS_AND_STRAYS = {1: (3, 20, 0), 2: (4, 32, 6), 3: (6, 44, 14)}


def sample_scene(seed: int, difficulty: int = 2) -> Scene:
    rng = random.Random(seed)
    clumps, pairs, strays = CLUMPS_PAIRS_AND_STRAYS[difficulty]
    answer = LETTERS[seed % 6]
    others = rng.sample(LETTERS.replace(answer, ""), 5)
    axis = rng.randrange(180)
    lines = {letter: (axis + 30 * turn) % 180 for turn, letter in enumerate([answer, *others])}
    # Clumps give the cloud an outline. An even sprinkle looks roughly symmetric across every line.
    middles = [_anywhere(rng) for _ in range(clumps)]
    dots: list[complex] = []  # measured from the centre
    colours: list[int] = []
    for _ in range(5000):
        if len(dots) < 2 * pairs:
            dot = rng.choice(middles) + complex(rng.gauss(0, 42), rng.gauss(0, 42))
            twins = [_mirror(axis) * dot.conjugate()]
        else:
            dot, twins = _anywhere(rng), []
        if abs(dot) <= CLOUD and all(abs(dot - other) > SPACING for other in dots + twins):
            dots += [dot, *twins]
            colours += [rng.randrange(len(COLOURS))] * (1 + len(twins))
        if len(dots) == 2 * pairs + strays:
            break
    return {
        "lines": dict(sorted(lines.items())),
        "dots": sorted(
            [round(CENTRE[0] + dot.real, 1), round(CENTRE[1] + dot.imag, 1), colour]
            for dot, colour in zip(dots, colours, strict=True)
        ),
    }


def _anywhere(rng: random.Random) -> complex:
    return cmath.rect(CLOUD * math.sqrt(rng.random()), rng.uniform(0, math.tau))


def _mirror(degrees: float) -> complex:
    """Times a point's conjugate, this gives its reflection in the line at that bearing."""
    return cmath.rect(1, 2 * math.radians(degrees))


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(SIZE, SIZE)
    for letter, degrees in sorted(scene["lines"].items()):
        canvas.line([polar(CENTRE, reach, degrees) for reach in (-345, 345)], FAINT, width=2)
        for reach in (-370, 370):
            canvas.text(polar(CENTRE, reach, degrees), letter, 28)
    for x, y, colour in scene["dots"]:
        canvas.disc((x, y), 8, COLOURS[colour])
    return canvas.image()


def _shares_with_twins(scene: Scene) -> list[tuple[float, str]]:
    x, y, colours = np.array(scene["dots"]).T
    dots = x + 1j * y - complex(*CENTRE)
    shares = []
    for letter, degrees in scene["lines"].items():
        opposite = np.abs(dots[:, None] - _mirror(degrees) * dots.conj()) < 5
        shares.append((float((opposite & (colours[:, None] == colours)).any(axis=1).mean()), letter))
    return sorted(shares)


def analytic_gold(scene: Scene) -> str:
    return _shares_with_twins(scene)[-1][1]


def margin(scene: Scene) -> float:
    """The best line's lead over the next, in the share of dots that have a twin."""
    *_, (second, _), (best, _) = _shares_with_twins(scene)
    return best - second


def is_quarantined(scene: Scene) -> bool:
    return margin(scene) < 0.4
