"""Each sealed area, outlined and numbered."""

from typing import Any

import numpy as np
import renderer

from pixelproof.kit.proof import Mark, numbered_areas


def marks(scene: dict[str, Any]) -> list[Mark]:
    return numbered_areas(np.asarray(renderer.render(scene))[..., 0] > 128)
