"""Each hand, carried on to its numeral."""

from typing import Any

from pixelproof.kit.draw.diagram import polar
from pixelproof.kit.proof import Mark, box, path


def marks(scene: dict[str, Any]) -> list[Mark]:
    centre, radius = scene["centre"], scene["radius"]
    found = []
    for colour, (hand, length) in enumerate({"short": 0.38, "long": 0.64}.items()):
        tip, rim, numeral = (polar(centre, at * radius, 30 * scene[hand] - 90) for at in (length, 0.65, 0.78))
        label = f"{hand}: {scene['numerals'][scene[hand]]}"
        (x, y), reach = numeral, 0.13 * radius
        found += [path([tip, rim], colour), box((x - reach, y - reach, x + reach, y + reach), colour, label)]
    return found
