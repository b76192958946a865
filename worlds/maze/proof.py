"""The route between the two openings that are joined."""

from typing import Any

import renderer

from pixelproof.kit.proof import Mark, path, ring


def marks(scene: dict[str, Any]) -> list[Mark]:
    rows = scene["rows"]
    floor = {(x, y): mark for y, row in enumerate(rows) for x, mark in enumerate(row) if mark != "#"}
    letters = renderer.analytic_gold(scene).split(", ")
    start, end = (next(place for place in floor if floor[place] == letter) for letter in letters)
    onward, frontier = {end: end}, [end]
    for x, y in frontier:
        for place in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if place in floor and place not in onward:
                onward[place] = x, y
                frontier.append(place)
    route = [start]
    while route[-1] != end:
        route.append(onward[route[-1]])
    border, far = renderer.BORDER, len(rows) - 1
    step = (renderer.SIZE - 2 * border) / far
    outside = {0: border / 2, far: renderer.SIZE - border / 2}
    return [
        path([(border + x * step, border + y * step) for x, y in route]),
        *(ring([outside.get(at, border + at * step) for at in door], 23) for door in (start, end)),
    ]
