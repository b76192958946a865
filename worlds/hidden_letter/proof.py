"""The outline of the letter that the dots keep clear of."""

from typing import Any

import cv2
import numpy as np
import renderer

from pixelproof.kit.font import lettering
from pixelproof.kit.proof import Mark, path


def marks(scene: dict[str, Any]) -> list[Mark]:
    shape = (lettering(scene["letter"], renderer.FONT_SIZE) >= 0.5).astype(np.uint8)
    corner = np.subtract(scene["centre"], np.array(shape.shape[::-1]) // 2)
    lines, _ = cv2.findContours(shape, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    outer, *inner = sorted((cv2.approxPolyDP(line, 1, True) for line in lines), key=cv2.contourArea)[::-1]
    return [
        path(outer[:, 0] + corner, 0, scene["letter"], closed=True),
        *(path(line[:, 0] + corner, closed=True) for line in inner),
    ]
