"""Evenly spread dots, linked into winding groups that reach into one another's bays."""

import random
from typing import Any

import numpy as np
from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.graphs import groups, grow_forest, neighbours_of
from pixelproof.kit.draw.scatter import scatter
from pixelproof.kit.palette import BLUE

Scene = dict[str, Any]

SIZE = 900
LINE = (70, 70, 70)
# About how many dots, the least distance between two, and the possible numbers of groups.
LEVELS = {
    1: (28, 95, range(2, 6)),
    2: (60, 70, range(3, 8)),
    3: (110, 54, range(4, 10)),
    4: (180, 44, range(6, 14)),
    5: (260, 37, range(8, 18)),
}


def sample_scene(seed: int, difficulty: int = 4) -> Scene:
    rng = random.Random(seed)
    typical, spacing, counts = LEVELS[difficulty]
    radii = [8] * round(typical * rng.uniform(0.85, 1.1))
    dots = scatter(np.random.default_rng(seed), radii, (22, 22, SIZE - 22, SIZE - 22), spacing - 16)
    possible = _roomy_links(dots)
    neighbours = neighbours_of(possible)
    for _ in range(500):
        roots = rng.sample(range(len(dots)), counts[seed % len(counts)])
        trees = grow_forest(rng, neighbours, roots, winding=0.9)
        if min(map(len, trees)) >= 2:
            break
    else:
        raise ValueError("Some group was always too small.")
    links = {(min(link), max(link)) for tree in trees for link in tree}
    owners = {dot: index for index, tree in enumerate(trees) for link in tree for dot in link}
    # Loops top the lines up to a number drawn without regard to the answer, so that ink says nothing of it.
    spare = [(a, b) for a, b in possible if owners[a] == owners[b] and (a, b) not in links]
    wanted = len(dots) + rng.randint(-counts.start, counts.start)
    links.update(rng.sample(spare, len(spare))[: wanted - len(links)])
    return {
        "dots": dots,
        "links": [[a, b, round(rng.uniform(-1, 1) * spacing / 7, 1)] for a, b in sorted(links)],
    }


def _roomy_links(dots: list[list[float]]) -> list[tuple[int, int]]:
    """Pairs with no third dot in the circle that they span. Such links never cross or brush past a dot."""
    points = np.array(dots)
    squares = ((points[:, None] - points) ** 2).sum(axis=2)
    links: set[tuple[int, int]] = set()
    for dot, row in enumerate(squares):
        closest = np.argsort(row, kind="stable")[1:12]
        clear = (row + squares[closest] >= row[closest, None]).all(axis=1)
        links |= {(min(dot, other), max(dot, other)) for other in closest[clear].tolist()}
    return sorted(links)


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(SIZE, SIZE)
    along = np.linspace(0, 1, 9)
    for first, second, bow in scene["links"]:
        start, end = complex(*scene["dots"][first]), complex(*scene["dots"][second])
        curve = start + (end - start) * (along + 4j * along * (1 - along) * bow / abs(end - start))
        canvas.line(np.column_stack([curve.real, curve.imag]), LINE, width=2.5)
    for dot in scene["dots"]:
        canvas.disc(dot, 6.5, BLUE)
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    alone = [(dot, dot) for dot in range(len(scene["dots"]))]
    return str(len(groups(alone + [(first, second) for first, second, _ in scene["links"]])))
