"""The curve from S, with a letter on each stretch that lies in one zone."""

from itertools import groupby
from typing import Any

import cv2
import numpy as np

from pixelproof.kit.draw.curves import spline
from pixelproof.kit.proof import Mark, arrow, dot


def marks(scene: dict[str, Any]) -> list[Mark]:
    outlines = {letter: np.array(zone["outline"], np.float32) for letter, zone in scene["zones"].items()}

    def zone_at(point: list[float]) -> str:
        inside = (name for name, rim in outlines.items() if cv2.pointPolygonTest(rim, point, False) > 0)
        return next(inside, "")

    curve = spline(scene["curves"][0], step=6).tolist()
    stays = [(letter, list(points)) for letter, points in groupby(filter(zone_at, curve), zone_at)]
    return [arrow(curve[3:]), *(dot(points[len(points) // 2], 0, letter) for letter, points in stays)]
