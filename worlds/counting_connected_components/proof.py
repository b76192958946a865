"""Each group in its own colour, with a number on its topmost dot."""

from itertools import pairwise
from typing import Any

from pixelproof.kit.draw.graphs import groups, neighbours_of
from pixelproof.kit.proof import Mark, dot, path


def marks(scene: dict[str, Any]) -> list[Mark]:
    dots = scene["dots"]
    bows = {(first, second): bow for first, second, bow in scene["links"]}
    bows |= {(second, first): -bow for (first, second), bow in bows.items()}
    unwalked = neighbours_of(link[:2] for link in scene["links"])
    tops = [min(group, key=lambda index: dots[index][1]) for group in groups(bows)]
    walks, numbers = [], []
    for colour, top in enumerate(sorted(tops, key=lambda index: dots[index][1])):
        points = [dots[top]]
        for first, second in pairwise(_walk(unwalked, top)):
            start, end = complex(*dots[first]), complex(*dots[second])
            bow = 4j * bows[first, second] / abs(end - start)
            curve = (
                start + (end - start) * along * (1 + (1 - along) * bow) for along in (0.25, 0.5, 0.75, 1)
            )
            points += [(at.real, at.imag) for at in curve]
        walks.append(path(points, colour))
        numbers.append(dot(dots[top], colour, colour + 1))
    return walks + numbers


def _walk(unwalked: dict[int, list[int]], start: int) -> list[int]:
    """Out and back along every link that can be reached, so that one path covers the group."""
    walk = [start]
    while unwalked[start]:
        other = unwalked[start].pop()
        unwalked[other].remove(start)
        walk += [*_walk(unwalked, other), start]
    return walk
