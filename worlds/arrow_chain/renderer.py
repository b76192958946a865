"""Discs whose arrows point at other discs. Every chain ends at a letter; one starts at the orange disc."""

import cmath
import math
import random
from typing import Any

import numpy as np
from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.scatter import scatter
from pixelproof.kit.palette import BLACK, BLUE, ORANGE, WHITE

Scene = dict[str, Any]

SIZE = 960
RADIUS = 25
PALE = (205, 228, 244)
LETTERS = "ABCDEF"
LEVELS = {1: (12, 3), 2: (22, 6), 3: (36, 10), 4: (52, 16), 5: (68, 24)}  # arrows, and the fewest hops
LONGEST_HOP = 300
AIM = math.tan(math.radians(5))  # how far off a person's aim may be and still hit no other disc first
ARROW = np.array([-21 - 1.5j, 8 - 1.5j, 7 - 6.5j, 22, 7 + 6.5j, 8 + 1.5j, -21 + 1.5j])


def sample_scene(seed: int, difficulty: int = 4) -> Scene:
    rng = random.Random(seed)
    arrows, hops = LEVELS[difficulty]
    hops += rng.randrange(3)
    letters = rng.sample(LETTERS, len(LETTERS))
    box = (12, 12, SIZE - 12, SIZE - 12)
    for _ in range(200):
        centres = scatter(
            np.random.default_rng(rng.getrandbits(32)), [RADIUS] * (len(letters) + arrows), box, 30
        )
        places = [complex(*centre) for centre in centres]
        sights = _clear_sights(places, longest=LONGEST_HOP if arrows > 30 else 1.5 * LONGEST_HOP)
        if found := _point(rng, sights, letters.index(LETTERS[seed % len(LETTERS)]), hops):
            start, targets = found
            discs: list[Scene] = [{"centre": centre} for centre in centres]
            for disc, letter in zip(discs, letters, strict=False):
                disc["letter"] = letter
            for index, target in targets.items():
                discs[index]["heading"] = round(math.degrees(cmath.phase(places[target] - places[index])), 2)
            return {"discs": discs, "start": start}
    raise ValueError("No layout left every arrow a clear line of sight.")


def _clear_sights(places: list[complex], longest: float) -> list[dict[int, float]]:
    """For each disc, the discs that could point at it with room to spare, and from how far."""
    offsets = np.array(places) - np.array(places)[:, None]
    lengths = np.abs(offsets)
    sights: list[dict[int, float]] = [{} for _ in places]
    for source in range(len(LETTERS), len(places)):
        targets = np.flatnonzero((lengths[source] > 0) & (lengths[source] < longest))
        reach = lengths[source, targets, None]
        seen = offsets[source] * reach / offsets[source, targets, None]  # turned so that the aim is along x
        close = (
            (seen.real > 0) & (seen.real < reach + RADIUS) & (abs(seen.imag) < RADIUS + 6 + AIM * seen.real)
        )
        for target in targets[close.sum(axis=1) == 1].tolist():
            sights[target][source] = float(lengths[source, target])
    return sights


def _point(
    rng: random.Random, sights: list[dict[int, float]], end: int, hops: int
) -> tuple[int, dict[int, int]] | None:
    """The start, and each arrow's target. Chains grow backwards from the letters and favour long hops."""
    targets: dict[int, int] = {}

    def extend(chain: list[int]) -> bool:
        free = {source: length**2 for source, length in sights[chain[-1]].items() if source not in targets}
        if free:
            (source,) = rng.choices(list(free), list(free.values()))
            targets[source] = chain[-1]
            chain.append(source)
        return bool(free)

    chain = [end]
    if not all(extend(chain) for _ in range(hops)):
        return None
    decoys = [[letter] for letter in range(len(LETTERS)) if letter != end]
    if not all(extend(decoy) for decoy in decoys):  # a letter that nothing points at could be ruled out
        return None
    while decoys := [decoy for decoy in decoys if decoy]:
        for decoy in decoys:
            if not extend(decoy):
                decoy.pop()
    return (chain[-1], targets) if len(targets) == len(sights) - len(LETTERS) else None


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(SIZE, SIZE)
    for index, disc in enumerate(scene["discs"]):
        if "letter" in disc:
            canvas.disc(disc["centre"], RADIUS, BLUE)
            canvas.text(disc["centre"], disc["letter"], 30, WHITE)
        else:
            canvas.disc(disc["centre"], RADIUS, ORANGE if index == scene["start"] else PALE)
            arrow = complex(*disc["centre"]) + ARROW * cmath.rect(1, math.radians(disc["heading"]))
            canvas.polygon(np.column_stack([arrow.real, arrow.imag]), BLACK)
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    disc = scene["discs"][scene["start"]]
    for _ in scene["discs"]:
        here, aim = complex(*disc["centre"]), cmath.rect(1, math.radians(disc["heading"]))
        seen = [((complex(*other["centre"]) - here) / aim, other) for other in scene["discs"]]
        hits = [(at.real, other) for at, other in seen if at.real > 0 and abs(at.imag) < RADIUS]
        disc = min(hits, key=lambda hit: hit[0])[1]
        if "letter" in disc:
            return str(disc["letter"])
    raise ValueError("The chain runs in a circle.")
