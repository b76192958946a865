"""Copies of a pen stroke hide among near misses that each have one bend moved."""

from typing import Any

import numpy as np
from PIL import Image

from pixelproof.kit.draw.gestures import gesture_curve, gesture_family
from pixelproof.kit.draw.likeness import difference
from pixelproof.kit.draw.panels import FIELD, REFERENCE, inset, middle, reference_page
from pixelproof.kit.draw.scatter import scatter
from pixelproof.kit.palette import BLACK

# Strokes, how many kinds there are, their radius, the bends in each, and the possible answers.
LEVELS = {
    1: (9, 3, 70, 5, range(1, 6)),
    2: (16, 4, 66, 6, range(1, 7)),
    3: (25, 5, 60, 7, range(2, 9)),
    4: (36, 6, 56, 8, range(2, 10)),
    5: (46, 7, 52, 8, range(3, 12)),
}


def sample_scene(seed: int, difficulty: int = 4) -> dict[str, Any]:
    rng = np.random.default_rng([seed, difficulty, *b"stroke_gesture_count"])
    total, kinds, radius, bends, answers = LEVELS[difficulty]
    gestures = gesture_family(rng, kinds, radius=radius, bends=bends, least=radius / 4)
    copies = answers[seed % len(answers)]
    # Near misses repeat too, so the copies are not simply the commonest stroke.
    shown = [0] * copies + rng.integers(1, kinds, total - copies).tolist()
    places = scatter(rng, [radius] * total, inset(FIELD, 10), gap=14)
    return {
        "gestures": gestures,
        "reference": 0,
        "strokes": [{"gesture": kind, "at": at} for kind, at in zip(shown, places, strict=True)],
    }


def render(scene: dict[str, Any]) -> Image.Image:
    curves = [gesture_curve(gesture) for gesture in scene["gestures"]]
    canvas = reference_page()
    canvas.line(curves[scene["reference"]] + middle(REFERENCE), BLACK, width=4)
    for stroke in scene["strokes"]:
        canvas.line(curves[stroke["gesture"]] + stroke["at"], BLACK, width=4)
    return canvas.image()


def analytic_gold(scene: dict[str, Any]) -> str:
    curves = [gesture_curve(gesture) for gesture in scene["gestures"]]
    is_copy = [difference(curve, curves[scene["reference"]]) < 3 for curve in curves]
    return str(sum(is_copy[stroke["gesture"]] for stroke in scene["strokes"]))
