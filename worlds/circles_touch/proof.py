"""The place where the discs are closest."""

import math
from typing import Any

import renderer

from pixelproof.kit.proof import Mark, ring


def marks(scene: dict[str, Any]) -> list[Mark]:
    first, second = scene["circles"]
    gap = renderer._gap(scene)
    share = (first["radius"] + gap / 2) / math.dist(first["centre"], second["centre"])
    at = [start + share * (end - start) for start, end in zip(first["centre"], second["centre"], strict=True)]
    return [ring(at, 40, 0, "gap" if gap > 0 else "overlap")]
