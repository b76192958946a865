"""A world's proof: the marks that show, on the image, why a scene has its answer."""

from collections.abc import Mapping
from typing import Any

from pixelproof.engine.meter import Meter
from pixelproof.engine.programs import Program
from pixelproof.engine.runner import Runner
from pixelproof.engine.sandbox.process import UNPRINTABLE, CallError
from pixelproof.engine.source import WorldSource

Mark = dict[str, Any]

_MAX_MARKS, _MAX_POINTS, _MAX_LABEL, _MAX_COLOUR = 1000, 20_000, 40, 999
_FIELDS = {"path": {"points", "closed"}, "dot": {"at"}, "ring": {"at", "radius"}, "box": {"box"}}


class Prover(Program):
    module = "proof"
    may_import = ("renderer",)

    def marks(self, scene_json: str, width: int, height: int) -> list[Mark]:
        return checked_marks(self.process.call("marks", scene=scene_json), width, height)


def prove(
    source: WorldSource, scene_json: str, *, width: int, height: int, trust: bool = False
) -> list[Mark]:
    """The marks for one scene, whose image has this size. Raises WorldError if the world gives none that are fit."""

    def ask(prover: Prover) -> list[Mark]:
        with prover.blame(None):
            return prover.marks(scene_json, width, height)

    with Runner(source, trust=trust, meter=Meter(None, 0)).start(Prover) as provers:
        return provers.one(ask)


def checked_marks(given: object, width: int, height: int) -> list[Mark]:
    """Builds the marks anew from what a world sent, so that only known fields with bounded values go on."""
    if not isinstance(given, list):
        raise CallError(f"marks must return a list, not {given!r:.80}.")
    if len(given) > _MAX_MARKS:
        raise CallError(f"marks gave {len(given):,} marks, and the limit is {_MAX_MARKS:,}.")
    marks = []
    for index, mark in enumerate(given):
        try:
            marks.append(_mark(mark, width, height))
        except ValueError as error:
            raise CallError(f"marks(scene)[{index}]: {error}") from None
    if (points := sum(len(mark.get("points", ())) for mark in marks)) > _MAX_POINTS:
        raise CallError(f"The paths have {points:,} points in all, and the limit is {_MAX_POINTS:,}.")
    return marks


def _mark(given: object, width: int, height: int) -> Mark:
    if not isinstance(given, dict) or (kind := str(given.get("kind"))) not in _FIELDS:
        raise ValueError(f"A mark is a dict whose kind is one of {', '.join(_FIELDS)}, not {given!r:.80}.")
    if unknown := given.keys() - _FIELDS[kind] - {"kind", "colour", "label"}:
        raise ValueError(f"A {kind} has no field {min(unknown)!r:.40}.")
    colour, label = given.get("colour", 0), given.get("label", "")
    if type(colour) is not int or not 0 <= colour <= _MAX_COLOUR:
        raise ValueError(f"The colour must be a whole number from 0 to {_MAX_COLOUR}, not {colour!r:.40}.")
    if not isinstance(label, str) or len(label) > _MAX_LABEL or UNPRINTABLE.search(label) or "\n" in label:
        raise ValueError(f"The label must be one line of at most {_MAX_LABEL} characters, not {label!r:.80}.")
    return {"kind": kind, **_geometry(kind, given, width, height), "colour": colour, "label": label}


def _geometry(kind: str, given: Mapping[str, Any], width: int, height: int) -> dict[str, Any]:
    def point(value: object) -> list[float]:
        x, y = _numbers(value, 2, "A point")
        if not (0 <= x <= width and 0 <= y <= height):
            raise ValueError(f"({x:g}, {y:g}) is off the image, which is {width} x {height} px.")
        return [x, y]

    if kind == "path":
        points, closed = given.get("points"), given.get("closed", False)
        if not isinstance(points, list) or len(points) < 2 or not isinstance(closed, bool):
            raise ValueError("A path has a list of two or more `points`, and `closed` is True or False.")
        return {"points": [point(each) for each in points], "closed": closed}
    if kind == "box":
        left, top, right, bottom = _numbers(given.get("box"), 4, "A box")
        if left > right or top > bottom:
            raise ValueError("A box is [left, top, right, bottom], in that order.")
        return {"box": point([left, top]) + point([right, bottom])}
    if kind == "ring":
        radius = given.get("radius")
        if not (_is_number(radius) and 0 < given["radius"] <= max(width, height)):
            raise ValueError(f"The radius must be over 0 and at most the image's side, not {radius!r:.40}.")
        return {"at": point(given.get("at")), "radius": round(given["radius"], 2)}
    return {"at": point(given.get("at"))}


def _numbers(value: object, count: int, what: str) -> list[float]:
    if not isinstance(value, list) or len(value) != count or not all(map(_is_number, value)):
        raise ValueError(f"{what} is {count} finite numbers, not {value!r:.80}.")
    return [round(number, 2) for number in value]


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e9  # which NaN is not
