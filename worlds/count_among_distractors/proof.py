"""The blue triangles, numbered."""

from typing import Any

from pixelproof.kit.proof import Mark, numbered_rings


def marks(scene: dict[str, Any]) -> list[Mark]:
    wanted = (shape for shape in scene["shapes"] if (shape["colour"], shape["sides"]) == ("blue", 3))
    return numbered_rings((shape["centre"] for shape in wanted), 26)
