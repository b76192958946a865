"""Copies of a silhouette hide among near misses that each have one lobe moved."""

from typing import Any

import numpy as np
from PIL import Image

from pixelproof.kit.draw.likeness import difference
from pixelproof.kit.draw.outlines import outline_curve, outline_family
from pixelproof.kit.draw.panels import FIELD, REFERENCE, inset, middle, reference_page
from pixelproof.kit.draw.scatter import scatter
from pixelproof.kit.palette import BLUE

# Silhouettes, how many kinds there are, their radius, the drops in each, and the possible answers.
LEVELS = {
    1: (9, 3, 72, 6, range(1, 6)),
    2: (16, 4, 66, 7, range(1, 7)),
    3: (26, 5, 60, 9, range(2, 9)),
    4: (40, 7, 54, 11, range(2, 10)),
    5: (52, 8, 50, 12, range(3, 12)),
}


def sample_scene(seed: int, difficulty: int = 4) -> dict[str, Any]:
    rng = np.random.default_rng([seed, difficulty, *b"contour_silhouette_count"])
    total, kinds, radius, drops, answers = LEVELS[difficulty]
    outlines = outline_family(rng, kinds, radius=radius, drops=drops, least=max(12, radius / 4.5))
    copies = answers[seed % len(answers)]
    # Near misses repeat too, so the copies are not simply the commonest shape.
    shown = [0] * copies + rng.integers(1, kinds, total - copies).tolist()
    places = scatter(rng, [radius] * total, inset(FIELD, 8), gap=6)
    return {
        "outlines": outlines,
        "reference": 0,
        "shapes": [{"outline": kind, "at": at} for kind, at in zip(shown, places, strict=True)],
    }


def render(scene: dict[str, Any]) -> Image.Image:
    curves = [outline_curve(outline) for outline in scene["outlines"]]
    canvas = reference_page()
    canvas.polygon(curves[scene["reference"]] + middle(REFERENCE), BLUE)
    for shape in scene["shapes"]:
        canvas.polygon(curves[shape["outline"]] + shape["at"], BLUE)
    return canvas.image()


def analytic_gold(scene: dict[str, Any]) -> str:
    curves = [outline_curve(outline) for outline in scene["outlines"]]
    is_copy = [difference(curve, curves[scene["reference"]]) < 3 for curve in curves]
    return str(sum(is_copy[shape["outline"]] for shape in scene["shapes"]))
