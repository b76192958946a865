"""A tree of gears, joined by their teeth or by open and crossed belts, with one driver at its root."""

import math
import random
from typing import Any

import numpy as np
from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.diagram import arc, arrowhead, polar
from pixelproof.kit.palette import BLACK, BLUE, ORANGE, SKY, YELLOW

Scene = dict[str, Any]
Gear = dict[str, Any]

WIDTH, HEIGHT = 1000, 800
DRIVEN = {1: 4, 2: 7, 3: 11}
RADIUS_PER_TOOTH = 3.6
TOOTH = 6  # either side of the pitch circle
PULLEY = 24
CLEARANCE = 40  # between pitch circles that do not mesh
TOOTH_OUTLINE = ((-0.3, -TOOTH), (-0.11, TOOTH - 1), (0.11, TOOTH - 1), (0.3, -TOOTH))


def _radius(gear: Gear) -> float:
    return float(gear["teeth"] * RADIUS_PER_TOOTH)


def _gap(first: Gear, second: Gear) -> float:
    return math.dist(first["at"], second["at"]) - _radius(first) - _radius(second)


def _bearing(start: Gear, end: Gear) -> float:
    return math.degrees(math.atan2(end["at"][1] - start["at"][1], end["at"][0] - start["at"][0]))


def sample_scene(seed: int, difficulty: int = 2) -> Scene:
    rng = random.Random(seed)
    count = DRIVEN[difficulty]
    for _ in range(100):
        gears, belts = _grow(rng, count)
        if len(gears) > count and belts:
            for gear, letter in zip(gears[1:], rng.sample("ABCDEFGHJKL"[:count], count), strict=True):
                gear["letter"] = letter
            _centre(gears)
            return {"gears": gears, "belts": belts, "clockwise": seed % 2 == 0}
    raise ValueError("The gears do not fit.")


def _grow(rng: random.Random, count: int) -> tuple[list[Gear], list[dict[str, Any]]]:
    start = [rng.randint(150, WIDTH - 150), rng.randint(150, HEIGHT - 150)]
    gears: list[Gear] = [{"at": start, "teeth": 18, "phase": 0}]
    belts: list[dict[str, Any]] = []
    for _ in range(12 * count):
        last = len(gears) - 1
        if last == count:
            break
        parent = last if last < 2 or rng.random() < 0.85 else rng.randint(1, last)
        # The driver has no belt, which would hide its arrow.
        belted = parent > 0 and rng.random() < 0.4
        gear = _beside(rng, gears[parent], rng.uniform(70, 120) if belted else 0)
        belt = [{"ends": [parent, last + 1], "crossed": rng.random() < 0.5}] if belted else []
        if _fits(gear, gears, parent) and all(
            _runs_clear(run["ends"], [*gears, gear]) for run in belts + belt
        ):
            gears.append(gear)
            belts += belt
    return gears, belts


def _centre(gears: list[Gear]) -> None:
    places, radii = np.array([gear["at"] for gear in gears]), np.array([[_radius(gear)] for gear in gears])
    shift = ((WIDTH, HEIGHT) - (places - radii).min(axis=0) - (places + radii).max(axis=0)) / 2
    for gear, at in zip(gears, (places + shift).round(1).tolist(), strict=True):
        gear["at"] = at


def _beside(rng: random.Random, parent: Gear, gap: float) -> Gear:
    teeth, bearing = rng.randint(13, 19), rng.uniform(0, 360)
    x, y = polar(parent["at"], _radius(parent) + teeth * RADIUS_PER_TOOTH + gap, bearing)
    # Turned so that a gap between its teeth faces a tooth of its parent.
    phase = bearing + 180 + ((bearing - parent["phase"]) * parent["teeth"] - 180) / teeth
    return {"at": [round(x, 1), round(y, 1)], "teeth": teeth, "phase": round(phase % 360, 1)}


def _fits(gear: Gear, gears: list[Gear], parent: int) -> bool:
    x, y = gear["at"]
    return min(x, y, WIDTH - x, HEIGHT - y) > _radius(gear) + 20 and all(
        _gap(gear, other) > CLEARANCE for index, other in enumerate(gears) if index != parent
    )


def _runs_clear(ends: list[int], gears: list[Gear]) -> bool:
    run = np.linspace(gears[ends[0]]["at"], gears[ends[1]]["at"], 12).tolist()
    others = (gear for index, gear in enumerate(gears) if index not in ends)
    return all(math.dist(at, gear["at"]) > _radius(gear) + PULLEY + 22 for gear in others for at in run)


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(WIDTH, HEIGHT)
    driver, *driven = gears = scene["gears"]
    for gear in gears:
        outline = [
            polar(gear["at"], _radius(gear) + rise, gear["phase"] + (tooth + along) * 360 / gear["teeth"])
            for tooth in range(gear["teeth"])
            for along, rise in TOOTH_OUTLINE
        ]
        canvas.polygon(outline, ORANGE if gear is driver else SKY)
        canvas.line(outline, BLUE, width=2, closed=True)
    for gear in driven:
        canvas.disc(gear["at"], PULLEY, YELLOW)
        canvas.text(gear["at"], gear["letter"], 24)
    for belt in scene["belts"]:
        _draw_belt(canvas, gears[belt["ends"][0]], gears[belt["ends"][1]], belt["crossed"])
    turn = 1 if scene["clockwise"] else -1
    shaft = arc(driver["at"], 34, -90 - 110 * turn, -90 + 70 * turn)
    canvas.line(shaft, BLACK, width=6)
    arrowhead(canvas, shaft[-1], polar(shaft[-1], 24, -90 + 170 * turn), BLACK)
    canvas.disc(driver["at"], 6, BLUE)
    return canvas.image()


def _draw_belt(canvas: Canvas, first: Gear, second: Gear, crossed: bool) -> None:
    bearing = _bearing(first, second)
    leaves = math.degrees(math.acos(2 * PULLEY / math.dist(first["at"], second["at"]))) if crossed else 90
    near_end = arc(first["at"], PULLEY, bearing + leaves, bearing + 360 - leaves)
    far_end = arc(second["at"], PULLEY, bearing - 180 + leaves, bearing + 180 - leaves)
    canvas.line(near_end + (far_end[::-1] if crossed else far_end), BLACK, width=5, closed=True)


def analytic_gold(scene: Scene) -> str:
    gears = scene["gears"]
    belts = {frozenset(belt["ends"]): belt["crossed"] for belt in scene["belts"]}
    clockwise = [scene["clockwise"]]
    for index, gear in enumerate(gears[1:], start=1):  # each gear is listed after the one that drives it
        for source in range(index):
            meshes = _gap(gear, gears[source]) < TOOTH
            if meshes or frozenset((source, index)) in belts:
                clockwise.append(clockwise[source] != (meshes or belts[frozenset((source, index))]))
    letters = [gear["letter"] for gear, turn in zip(gears[1:], clockwise[1:], strict=True) if turn]
    return ", ".join(sorted(letters)) or "none"
