"""Two panels of pen strokes; in a few pairs, one stroke has a bend moved."""

from typing import Any

import numpy as np
from PIL import Image

from pixelproof.kit.draw.gestures import gesture_curve, gesture_family
from pixelproof.kit.draw.likeness import difference
from pixelproof.kit.draw.panels import paired_page, paired_places
from pixelproof.kit.palette import BLACK, BLUE, GREEN, RED

INKS = (BLACK, BLUE, RED, GREEN)
# Pairs, their radius, the bends in each stroke, and the possible answers.
LEVELS = {
    1: (6, 76, 5, range(5)),
    2: (10, 68, 6, range(6)),
    3: (15, 60, 7, range(1, 7)),
    4: (22, 52, 8, range(2, 10)),
    5: (28, 47, 8, range(3, 12)),
}


def sample_scene(seed: int, difficulty: int = 4) -> dict[str, Any]:
    rng = np.random.default_rng([seed, difficulty, *b"spot_the_stroke_diff"])
    total, radius, bends, answers = LEVELS[difficulty]
    changed = answers[seed % len(answers)]
    pairs = []
    for index, places in enumerate(paired_places(rng, total, radius)):
        family = gesture_family(
            rng, 2 if index < changed else 1, radius=radius, bends=bends, least=radius / 3.2
        )
        rng.shuffle(family)
        pairs.append({"gestures": [family[0], family[-1]], "at": places, "ink": int(rng.integers(len(INKS)))})
    return {"pairs": pairs}


def render(scene: dict[str, Any]) -> Image.Image:
    canvas = paired_page()
    for pair in scene["pairs"]:
        for gesture, at in zip(pair["gestures"], pair["at"], strict=True):
            canvas.line(gesture_curve(gesture) + at, INKS[pair["ink"]], width=4)
    return canvas.image()


def analytic_gold(scene: dict[str, Any]) -> str:
    pairs = (pair["gestures"] for pair in scene["pairs"])
    return str(
        sum(
            left != right and difference(gesture_curve(left), gesture_curve(right)) > 3
            for left, right in pairs
        )
    )
