"""Measures the gears, looks between each pair for meshing teeth or a belt, and passes the turn along."""

import cmath
import math
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from pixelproof.kit.palette import BLACK, ORANGE, SKY, YELLOW
from pixelproof.kit.see.blobs import Blob, blobs
from pixelproof.kit.see.colour import Mask, near, pixels_of
from pixelproof.kit.see.probe import only_blob, share_along
from pixelproof.kit.see.text import read_glyph

MESHING_GAP = 30  # between two gears' bodies: more than one tooth's height and less than three
BELT = 24  # the radius at which a belt runs round a pulley


@dataclass(frozen=True)
class Gear:
    centre: complex
    body: float  # the radius at the foot of its teeth
    letter: str = ""  # the driver has none, and no pulley


def decision_from_image(image: Image.Image) -> str:
    pixels = pixels_of(image)
    dark, pulleys = near(pixels, BLACK, 80), near(pixels, YELLOW)
    orange, sky = near(pixels, ORANGE), near(pixels, SKY)
    face = only_blob(orange, "driver", min_area=500)
    driver = Gear(_middle(face), _body(orange | dark, _middle(face), face.width // 2 - 16))
    waiting = [_gear(pulley, sky | dark, dark) for pulley in blobs(pulleys, min_area=500)]
    turning = [(driver, _points_clockwise(dark, driver))]
    for source, clockwise in turning:
        for gear in list(waiting):
            reverses = _link(dark, source, gear)
            if reverses is not None:
                waiting.remove(gear)
                turning.append((gear, clockwise != reverses))
    if waiting:
        raise ValueError("A gear is not driven.")
    return ", ".join(sorted(gear.letter for gear, clockwise in turning[1:] if clockwise)) or "none"


def _middle(blob: Blob) -> complex:
    return complex(blob.left + (blob.width - 1) / 2, blob.top + (blob.height - 1) / 2)


def _gear(pulley: Blob, faces: Mask, dark: Mask) -> Gear:
    """A belt hides one side of the pulley's rim, so it is the letter that shows where the axle is."""
    y, x = np.indices(pulley.mask.shape)
    on_pulley = dark[pulley.window] & (np.hypot(x - pulley.width / 2, y - pulley.height / 2) < BELT - 7)
    letter = only_blob(on_pulley, "letter on a pulley")
    centre = complex(pulley.left, pulley.top) + _middle(letter)
    return Gear(centre, _body(faces, centre, BELT + 7), read_glyph(letter.mask))


def _body(faces: Mask, centre: complex, start: int) -> int:
    """The first radius at which a circle runs largely off the gear's face."""
    rays = cv2.warpPolar(
        faces.view(np.uint8), (100, 120), (centre.real, centre.imag), 100, cv2.WARP_FILL_OUTLIERS
    )
    return start + int((rays[:, start:].mean(axis=0) < 0.7).argmax())


def _points_clockwise(dark: Mask, driver: Gear) -> bool:
    """The arrow's head is its thickest part, and lies ahead of its middle."""
    # Belts that run round the driver can have their middle on it too, but they are larger than it is.
    small = [blob for blob in blobs(dark, 200) if max(blob.width, blob.height) < 2 * driver.body]
    arrows = [blob for blob in small if abs(complex(*blob.centre) - driver.centre) < driver.body]
    if len(arrows) != 1:
        raise ValueError("The driver does not have one arrow.")
    depth = cv2.distanceTransform(np.pad(arrows[0].mask, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    head = complex(*cv2.minMaxLoc(depth)[3]) + complex(arrows[0].left, arrows[0].top)
    # With y pointing down, a growing phase is a clockwise turn.
    return cmath.phase((head - driver.centre) / (complex(*arrows[0].centre) - driver.centre)) > 0


def _link(dark: Mask, first: Gear, second: Gear) -> bool | None:
    """Whether the link between two gears reverses the turn; None if there is no link."""
    distance = abs(second.centre - first.centre)
    if distance - first.body - second.body < MESHING_GAP:
        return True
    if not first.letter:
        return None
    heading = (second.centre - first.centre) / distance
    for crossed in (False, True):
        leaves = math.acos(2 * BELT / distance) if crossed else math.pi / 2
        shares = []
        for side in (leaves, -leaves):
            spoke = heading * cmath.exp(1j * side)
            start = first.centre + BELT * spoke
            end = second.centre + BELT * (-spoke if crossed else spoke)
            shares.append(share_along(dark, (start.real, start.imag), (end.real, end.imag)))
        if min(shares) > 0.95:  # belts in a row cover most of the way to a gear beyond them
            return crossed
    return None
