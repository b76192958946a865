"""Slightly turned copies of a constellation hide among near misses that each have one star moved.

Stars are worked with as complex numbers, x + iy, so that turning is multiplying.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pixelproof.kit.draw.panels import FIELD, REFERENCE, inset, middle, reference_page
from pixelproof.kit.draw.scatter import scatter
from pixelproof.kit.palette import WHITE

Stars = NDArray[np.complex128]

NIGHT = (16, 26, 56)
RADIUS = 41  # of a group
NEAREST, FURTHEST = 18, 31  # from a star to its neighbour in the group
BETWEEN_GROUPS = 46
LEAST_MISFIT = 14
MOST_TURN = 20  # degrees
# Groups, how many kinds there are, the stars in each, the largest turn, and the possible answers.
LEVELS = {
    1: (8, 3, 4, 6, range(1, 6)),
    2: (15, 4, 5, 10, range(1, 7)),
    3: (24, 5, 5, 15, range(2, 8)),
    4: (35, 6, 6, 19, range(2, 10)),
    5: (41, 7, 7, 19, range(2, 11)),
}


def sample_scene(seed: int, difficulty: int = 4) -> dict[str, Any]:
    rng = np.random.default_rng([seed, difficulty, *b"constellation_match_count"])
    total, kinds, stars, turn, answers = LEVELS[difficulty]
    family = _family(rng, kinds, stars)
    copies = answers[seed % len(answers)]
    # Near misses repeat too, so the copies are not simply the commonest group.
    shown = [0] * copies + rng.integers(1, kinds, total - copies).tolist()
    places = np.array(scatter(rng, [RADIUS] * total, inset(FIELD, 14), BETWEEN_GROUPS)) @ (1, 1j)
    turns = np.exp(1j * np.radians(rng.uniform(-turn, turn, total)))
    groups = np.array(family)[shown] * turns[:, None] + places[:, None]
    return {"reference": _listed(family[0] + complex(*middle(REFERENCE))), "groups": _listed(groups)}


def _family(rng: np.random.Generator, kinds: int, stars: int) -> list[Stars]:
    """A constellation, then near misses that no turn at all brings close to it."""
    for _ in range(200):
        original = RADIUS * rng.uniform(0.2, 0.8, 1) * np.exp(2j * np.pi * rng.random())
        for _ in range(stars - 1):
            original = _with_another(rng, original)
        if len(original) < stars:
            continue
        family = [original]
        for moved in rng.integers(stars, size=10 * kinds):
            miss = _with_another(rng, np.delete(original, moved))
            whole = len(miss) == stars and _hangs_together(miss)
            if whole and _misfit(original, miss, np.arange(0, 360, 4)) >= LEAST_MISFIT:
                family.append(miss)
            if len(family) == kinds:
                return family
    raise ValueError("No constellation has enough near misses.")


def _with_another(rng: np.random.Generator, stars: Stars) -> Stars:
    """With one more star at a neighbourly distance, if there is room for it."""
    places = RADIUS * np.sqrt(rng.random(30)) * np.exp(2j * np.pi * rng.random(30))
    nearest = np.abs(places[:, None] - stars).min(axis=1)
    return np.append(stars, places[(nearest >= NEAREST) & (nearest <= FURTHEST)][:1])


def _hangs_together(stars: Stars) -> bool:
    """Short hops lead from any star to any other, so nobody can doubt which group a star is in."""
    hops = np.abs(stars[:, None] - stars) <= FURTHEST
    return bool(np.linalg.matrix_power(hops, len(stars)).all())


def _misfit(reference: Stars, group: Stars, degrees: NDArray[np.int_]) -> float:
    """How far the worst star is out of place, at the best of the turns."""
    turned = (reference - reference.mean())[:, None] * np.exp(1j * np.radians(degrees))
    gaps = np.abs(turned - (group - group.mean())[:, None, None])
    return float(np.maximum(gaps.min(axis=0).max(axis=0), gaps.min(axis=1).max(axis=0)).min())


def _listed(stars: Stars) -> Any:
    return np.stack([stars.real, stars.imag], axis=-1).round(2).tolist()


def render(scene: dict[str, Any]) -> Image.Image:
    canvas = reference_page(NIGHT)
    for group in (scene["reference"], *scene["groups"]):
        for star in group:
            canvas.disc(star, 4.5, WHITE)
    return canvas.image()


def analytic_gold(scene: dict[str, Any]) -> str:
    reference, groups = np.array(scene["reference"]) @ (1, 1j), np.array(scene["groups"]) @ (1, 1j)
    allowed = np.arange(-MOST_TURN, MOST_TURN + 1)
    return str(sum(_misfit(reference, group, allowed) < 2 for group in groups))
