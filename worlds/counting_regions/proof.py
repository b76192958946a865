"""Each region, outlined and numbered."""

from typing import Any

import numpy as np
import renderer

from pixelproof.kit.proof import Mark, numbered_areas


def marks(scene: dict[str, Any]) -> list[Mark]:
    solid = {**scene, "borders": [{**border, "dotted": False} for border in scene["borders"]]}
    return numbered_areas(np.asarray(renderer.render(solid))[..., 0] > 128)
