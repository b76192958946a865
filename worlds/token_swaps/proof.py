"""Each token's way down the lanes, in its own colour."""

from typing import Any

import renderer

from pixelproof.kit.proof import Mark, dot, path


def marks(scene: dict[str, Any]) -> list[Mark]:
    count, swaps = len(scene["tokens"]), scene["swaps"]
    lanes = [renderer.WIDTH * (lane + 0.5) / count for lane in range(count)]
    ways, ends = [], {}
    for colour, token in enumerate(scene["tokens"]):
        lane, points = colour, [(lanes[colour], 96.0)]
        for step, swap in enumerate(swaps):
            if lane in swap:
                y, other = 100 + (renderer.HEIGHT - 140) * (step + 0.5) / len(swaps), sum(swap) - lane
                points += [(lanes[lane], y - 20), (lanes[other], y + 20)]
                lane = other
        points.append((lanes[lane], renderer.HEIGHT - 24))
        ways.append(path(points, colour))
        ends[lane] = dot(points[-1], colour, token)
    return ways + [ends[lane] for lane in range(count)]
