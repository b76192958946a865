"""The two numbers beside the orange pointer, and the steps from the left one to it."""

from typing import Any

import renderer

from pixelproof.kit.proof import Mark, box


def marks(scene: dict[str, Any]) -> list[Mark]:
    scale = scene["scales"][scene["asked"]]
    y = (scene["asked"] + 0.5) * renderer.SIZE / len(scene["scales"]) - 11
    interval, steps = divmod(scale["pointer"], scale["ticks"])
    start, end = scale["numbers"][interval : interval + 2]
    step = (end - start) // scale["ticks"]
    left = scale["left"] + interval * scale["spacing"]
    working = (
        f"{start}{'+' if step > 0 else '-'}{steps}\N{MULTIPLICATION SIGN}{abs(step)}={start + steps * step}"
    )
    return [box((left - 32, y - 38, left + scale["spacing"] + 32, y + 48), 0, working)]
