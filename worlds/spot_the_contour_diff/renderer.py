"""Two panels of outlines; in a few pairs, one outline has a lobe moved."""

from typing import Any

import numpy as np
from PIL import Image

from pixelproof.kit.draw.likeness import difference
from pixelproof.kit.draw.outlines import outline_curve, outline_family
from pixelproof.kit.draw.panels import paired_page, paired_places
from pixelproof.kit.palette import BLUE, GREEN, PINK, RED

COLOURS = (BLUE, RED, GREEN, PINK)
# Pairs, their radius, the drops in each outline, and the possible answers.
LEVELS = {
    1: (6, 76, 6, range(5)),
    2: (10, 68, 7, range(6)),
    3: (15, 60, 8, range(1, 7)),
    4: (22, 52, 10, range(2, 10)),
    5: (28, 47, 11, range(3, 12)),
}


def sample_scene(seed: int, difficulty: int = 4) -> dict[str, Any]:
    rng = np.random.default_rng([seed, difficulty, *b"spot_the_contour_diff"])
    total, radius, drops, answers = LEVELS[difficulty]
    changed = answers[seed % len(answers)]
    pairs = []
    for index, places in enumerate(paired_places(rng, total, radius)):
        family = outline_family(
            rng, 2 if index < changed else 1, radius=radius, drops=drops, least=radius / 3.6
        )
        rng.shuffle(family)
        pairs.append(
            {"outlines": [family[0], family[-1]], "at": places, "colour": int(rng.integers(len(COLOURS)))}
        )
    return {"pairs": pairs}


def render(scene: dict[str, Any]) -> Image.Image:
    canvas = paired_page()
    for pair in scene["pairs"]:
        for outline, at in zip(pair["outlines"], pair["at"], strict=True):
            canvas.line(outline_curve(outline) + at, COLOURS[pair["colour"]], width=3)
    return canvas.image()


def analytic_gold(scene: dict[str, Any]) -> str:
    pairs = (pair["outlines"] for pair in scene["pairs"])
    return str(
        sum(
            left != right and difference(outline_curve(left), outline_curve(right)) > 3
            for left, right in pairs
        )
    )
