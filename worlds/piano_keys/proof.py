"""A number below each black key of the octave."""

from typing import Any

from pixelproof.kit.proof import Mark, dot


def marks(scene: dict[str, Any]) -> list[Mark]:
    joints = [joint for joint in scene["blacks"] if 0 < joint - scene["octave"] < 7]
    y = scene["top"] + scene["black_key"][1] + 16
    return [
        dot((scene["left"] + scene["key"][0] * joint, y), 0, n) for n, joint in enumerate(joints, start=1)
    ]
