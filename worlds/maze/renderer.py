"""A maze grown as one tree of passages from each opening. A single breach joins two of the trees.

The scene is the maze as text: "#" is wall, a space is floor and a letter is an opening. Cells lie at odd
columns and rows, with their walls between them.
"""

import random
import re
from itertools import combinations, pairwise
from typing import Any

from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.graphs import groups, grow_forest, neighbours_of
from pixelproof.kit.palette import BLACK, BLUE

Scene = dict[str, Any]
Place = tuple[int, int]
Link = tuple[Place, Place]

SIZE = 900
BORDER = 54
LETTERS = "ABCDEFGH"
LEVELS = {1: (10, 4), 2: (15, 5), 3: (22, 6), 4: (30, 8), 5: (40, 8)}  # cells a side, and openings


def sample_scene(seed: int, difficulty: int = 4) -> Scene:
    rng = random.Random(seed)
    side, count = LEVELS[difficulty]
    pairs = list(combinations(LETTERS[:count], 2))
    pair = pairs[seed % len(pairs)]
    others = tuple(letter for letter in LETTERS[:count] if letter not in pair)
    lines = range(1, 2 * side, 2)
    steps = [((a, c), (b, c)) for a, b in pairwise(lines) for c in lines]
    steps += [(first[::-1], second[::-1]) for first, second in steps]
    grid = neighbours_of(steps)
    for _ in range(200):
        gaps, roots = zip(*_doors(rng, side, count), strict=True)
        trees = grow_forest(rng, grid, roots, winding=0.99)
        if min(map(len, trees)) >= 0.4 * side**2 / count and (breaches := _breaches(trees, steps, side)):
            break
    else:
        raise ValueError("No maze had long enough routes.")
    # Neighbouring openings have a wall in common more often, which would make them a good guess.
    (joined,) = rng.choices(list(breaches), [1 if b - a in (1, count - 1) else 4 for a, b in breaches])
    links = [rng.choice(breaches[joined]), *(link for tree in trees for link in tree)]
    marks = dict.fromkeys([*grid, *(((x + u) // 2, (y + v) // 2) for (x, y), (u, v) in links)], " ")
    names = [iter(rng.sample(letters, len(letters))) for letters in (others, pair)]
    marks.update({gap: next(names[index in joined]) for index, gap in enumerate(gaps)})
    span = range(2 * side + 1)
    return {"rows": ["".join(marks.get((x, y), "#") for x in span) for y in span]}


def _doors(rng: random.Random, side: int, count: int) -> list[Link]:
    """Gaps spread round the outer wall, each with the cell behind it."""
    lines, far = range(1, 2 * side, 2), 2 * side
    rim = [((at, 0), (at, 1)) for at in lines] + [((far, at), (far - 1, at)) for at in lines]
    rim += [((far - x, far - y), (far - u, far - v)) for (x, y), (u, v) in rim]
    return [rim[int((part + rng.uniform(0.2, 0.8)) * len(rim) / count)] for part in range(count)]


def _breaches(trees: list[list[Link]], steps: list[Link], side: int) -> dict[tuple[int, int], list[Link]]:
    """For pairs of trees, the walls between them whose removal would make a long route from root to root."""
    owners: dict[Place, int] = {}
    depths: dict[Place, int] = {}
    for index, tree in enumerate(trees):
        for parent, child in tree:
            owners[parent] = owners[child] = index
            depths[child] = depths.setdefault(parent, 0) + 1
    breaches: dict[tuple[int, int], list[Link]] = {}
    for here, there in steps:
        first, second = sorted((owners[here], owners[there]))
        if first != second and depths[here] + depths[there] >= 2.5 * side:
            breaches.setdefault((first, second), []).append((here, there))
    return breaches


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(SIZE, SIZE)
    rows = scene["rows"]
    far = len(rows) - 1
    step = (SIZE - 2 * BORDER) / far
    for lines, order in ((rows, 1), (["".join(column) for column in zip(*rows, strict=True)], -1)):
        for index in range(0, far + 1, 2):
            for wall in re.finditer("##+", lines[index]):
                ends = [(BORDER + at * step, BORDER + index * step) for at in (wall.start(), wall.end() - 1)]
                canvas.line([end[::order] for end in ends], BLACK, width=min(6, max(3, step / 3.5)))
    outside = {0: BORDER / 2, far: SIZE - BORDER / 2}
    for y, row in enumerate(rows):
        for opening in re.finditer("[A-Z]", row):
            canvas.text(
                [outside.get(at, BORDER + at * step) for at in (opening.start(), y)], opening[0], 30, BLUE
            )
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    floor = {(x, y): mark for y, row in enumerate(scene["rows"]) for x, mark in enumerate(row) if mark != "#"}
    steps = [((x, y), other) for x, y in floor for other in ((x + 1, y), (x, y + 1)) if other in floor]
    reached = [sorted({floor[place] for place in group} - {" "}) for group in groups(steps)]
    (pair,) = (letters for letters in reached if len(letters) > 1)
    return ", ".join(pair)
