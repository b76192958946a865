"""Checks the scratch layer that a reviewer sends with a flag.

A sketch is a list of marks, in the pixels of the image that `image` counts from 0:

    {"kind": "dot", "image": 0, "colour": 0, "at": [x, y]}                  a tally mark
    {"kind": "path", "image": 0, "colour": 1, "points": [[x, y], ...]}      a stroke of the pen

It holds only numbers. The viewer numbers each colour's dots in their order.
"""

from typing import Any

from pixelproof.errors import InputError
from pixelproof.markup import counted

# static/pixelproof/scratch.js stops at the same limits.
MAX_MARKS, MAX_POINTS, COLOURS = 1000, 20_000, 4
_LARGEST_COORDINATE = 100_000

Sketch = list[dict[str, Any]]


def checked(sketch: object, *, images: int) -> Sketch | None:
    """The sketch with known fields only and its points rounded. None if it is empty."""
    if sketch is None or sketch == []:
        return None
    if not isinstance(sketch, list) or len(sketch) > MAX_MARKS:
        raise InputError(f"A sketch is a list of at most {MAX_MARKS:,} marks.")
    marks = [_mark(each, images) for each in sketch]
    if sum(len(mark["points"]) if "points" in mark else 1 for mark in marks) > MAX_POINTS:
        raise InputError(f"A sketch has at most {MAX_POINTS:,} points.")
    return marks


def _mark(mark: object, images: int) -> dict[str, Any]:
    if not isinstance(mark, dict) or mark.get("kind") not in ("dot", "path"):
        raise InputError("Each mark of a sketch has the kind “dot” or “path”.")
    image, colour = mark.get("image", 0), mark.get("colour", 0)
    if type(image) is not int or image not in range(images):
        raise InputError(f"A mark's image counts from 0, and this instance has {counted(images, 'image')}.")
    if type(colour) is not int or colour not in range(COLOURS):
        raise InputError(f"A mark's colour is a whole number from 0 to {COLOURS - 1}.")
    common = {"kind": mark["kind"], "image": image, "colour": colour}
    if mark["kind"] == "dot":
        return common | {"at": _point(mark.get("at"))}
    points = mark.get("points")
    if not isinstance(points, list) or not points:
        raise InputError("A path needs a list of points.")
    return common | {"points": [_point(each) for each in points]}


def _point(point: object) -> list[float]:
    if (
        isinstance(point, list)
        and len(point) == 2
        and all(type(value) in (int, float) and 0 <= value <= _LARGEST_COORDINATE for value in point)
    ):
        return [round(value, 1) for value in point]
    raise InputError("A point of a sketch is [x, y], in the image's pixels.")
