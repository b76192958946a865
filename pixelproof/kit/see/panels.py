"""Finds the upright rectangular panels that lie on a plain ground."""

from dataclasses import dataclass

import cv2
import numpy as np

from pixelproof.kit.see.colour import Pixels, ink

_EDGE = 2  # pixels trimmed from each side, where a panel blends into the ground


@dataclass(frozen=True, eq=False)
class Panel:
    left: int
    top: int
    pixels: Pixels

    @property
    def right(self) -> int:
        return self.left + int(self.pixels.shape[1])

    @property
    def bottom(self) -> int:
        return self.top + int(self.pixels.shape[0])


def panels(pixels: Pixels, min_side: int = 40) -> list[Panel]:
    """From the top down, then left to right. The ground is the colour of the image's border."""
    red, green, blue = np.median(np.vstack([pixels[0], pixels[-1]]), axis=0).astype(int).tolist()
    covered = ink(pixels, paper=(red, green, blue), tolerance=15)
    contours, _ = cv2.findContours(covered.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    found = []
    for contour in contours:
        left, top, width, height = cv2.boundingRect(contour)
        if min(width, height) >= min_side and cv2.contourArea(contour) >= 0.9 * width * height:
            inside = pixels[top + _EDGE : top + height - _EDGE, left + _EDGE : left + width - _EDGE]
            found.append(Panel(left + _EDGE, top + _EDGE, inside))
    return sorted(found, key=lambda panel: (panel.top, panel.left))


def two_panels(pixels: Pixels) -> tuple[Panel, Panel]:
    """The smaller panel and the larger. Raises ValueError unless there are just two."""
    found = sorted(panels(pixels), key=lambda panel: panel.pixels.size)
    if len(found) != 2:
        raise ValueError(f"Expected two panels, and found {len(found)}.")
    return found[0], found[1]
