"""The connected parts of a mask."""

from dataclasses import dataclass

import cv2
import numpy as np

from pixelproof.kit.see.colour import Mask


@dataclass(frozen=True, eq=False)
class Blob:
    left: int
    top: int
    mask: Mask  # cropped to the blob's bounds
    area: int
    centre: tuple[float, float]  # (x, y) in the whole image

    @property
    def width(self) -> int:
        return int(self.mask.shape[1])

    @property
    def height(self) -> int:
        return int(self.mask.shape[0])

    @property
    def window(self) -> tuple[slice, slice]:
        """Indexes the blob's bounds in the whole image."""
        return slice(self.top, self.top + self.height), slice(self.left, self.left + self.width)


def blobs(mask: Mask, min_area: int = 12, diagonal: bool = True) -> list[Blob]:
    """The parts of at least `min_area` pixels; `diagonal` joins pixels that meet at a corner."""
    pixels = mask.astype(np.uint8)
    # Measuring costs by the pixel, empty ones too. OpenCV numbers parts by 2x2 blocks, so the crop keeps to them.
    x, y, across, down = cv2.boundingRect(pixels)
    if not across:
        return []
    x, y, right, bottom = x - x % 2, y - y % 2, x + across, y + down
    count, labels, stats, centres = cv2.connectedComponentsWithStats(
        pixels[y:bottom, x:right], connectivity=8 if diagonal else 4
    )
    found = []
    for index in range(1, count):
        left, top, width, height, area = stats[index].tolist()
        if area >= min_area:
            own = labels[top : top + height, left : left + width] == index
            # As whole sums, or the crop would show in a centre's last digit.
            sum_x, sum_y = (round(mean * area) for mean in centres[index].tolist())
            centre = (sum_x + x * area) / area, (sum_y + y * area) / area
            found.append(Blob(x + left, y + top, own, area, centre))
    return found
