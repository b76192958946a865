"""The peak that one signal has and the other lacks, in each segment that differs."""

from typing import Any

import renderer

from pixelproof.kit.proof import Mark, box


def marks(scene: dict[str, Any]) -> list[Mark]:
    across = scene["across"]
    pitch = (renderer.WIDTH - 2 * renderer.MARGIN + renderer.GUTTER) // across
    block = renderer.TITLE + renderer.LINE * -(-len(scene["letters"]) // across)
    found: list[Mark] = []
    for segment, (letter, first, second) in enumerate(zip(scene["letters"], *scene["signals"], strict=True)):
        knot_width = (pitch - renderer.GUTTER) / len(first)
        for knot in (knot for knot in range(len(first)) if first[knot] != second[knot]):
            x = renderer.MARGIN + segment % across * pitch + (knot + 0.5) * knot_width
            reach, colour = 1.6 * knot_width, len(found) // 2
            for signal in (0, block):
                top = signal + renderer.TITLE + segment // across * renderer.LINE
                found.append(box((x - reach, top + 30, x + reach, top + 118), colour, letter))
    whole = renderer.MARGIN, block + renderer.TITLE, renderer.WIDTH - renderer.MARGIN, 2 * block
    return found or [box(whole, 0, "all the same")]
