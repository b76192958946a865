"""A table of sales. The wanted number also stands in other columns, and near misses stand in its own."""

import random
from itertools import permutations
from typing import Any

from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.diagram import word_on_line
from pixelproof.kit.palette import GREY, TINTS

Scene = dict[str, Any]

MARGIN, TOP, COLUMN = 24, 76, 122
STRIPE = (240, 240, 240)
CITIES = [
    "Accra", "Athens", "Berlin", "Cairo", "Delhi", "Dubai", "Dublin", "Hanoi", "Lagos", "Lima",
    "Lisbon", "Madrid", "Manila", "Miami", "Nairobi", "Oslo", "Paris", "Perth", "Quito", "Rome",
    "Seoul", "Sydney", "Tokyo", "Vienna",
]  # fmt: skip
FRUITS = ["Apples", "Bananas", "Dates", "Figs", "Grapes", "Lemons", "Melons", "Peaches", "Pears", "Plums"]
LEVELS = {1: (6, 3, 60), 2: (12, 5, 44), 3: (22, 7, 36)}  # rows, columns, and the height of a row
OPTIONS = 5


def sample_scene(seed: int, difficulty: int = 2) -> Scene:
    rng = random.Random(seed)
    rows, columns, height = LEVELS[difficulty]
    orders = permutations(rng.sample("123456789", 3))
    wanted, *misses = (int("".join(digits)) for digits in orders)
    others = [number for number in range(10, 1000) if number != wanted]
    cells = [rng.choices(others, k=columns) for _ in range(rows)]
    column, offered = rng.randrange(columns), rng.sample(range(rows), OPTIONS)
    # Every offered row holds the number once, so only its column tells the right one.
    for place, (row, miss) in enumerate(zip(offered, rng.sample(misses, OPTIONS), strict=True)):
        cells[row][column] = miss
        beside = [other for other in range(columns) if 0 < abs(other - column) <= 2]
        cells[row][column if place == seed % OPTIONS else rng.choice(beside)] = wanted
    return {
        "cities": rng.sample(CITIES, rows),
        "fruits": rng.sample(FRUITS, columns),
        "cells": cells,
        "row_height": height,
        "tint": rng.randrange(len(TINTS)),
        "striped": difficulty < 3,
        "asked": {"column": column, "number": wanted, "rows": offered},
    }


def question_fields(scene: Scene) -> dict[str, str | int | list[str]]:
    asked = scene["asked"]
    return {
        "number": asked["number"],
        "fruit": scene["fruits"][asked["column"]].lower(),
        "cities": [scene["cities"][row] for row in asked["rows"]],
    }


def cell(scene: Scene, row: int, column: int) -> tuple[int, int, int, int]:
    """Row -1 holds the fruits, and column -1 the cities."""
    left, top = MARGIN + (column + 1) * COLUMN, TOP + (row + 1) * scene["row_height"]
    return left, top, left + COLUMN, top + scene["row_height"]


def render(scene: Scene) -> Image.Image:
    *_, right, bottom = cell(scene, len(scene["cities"]) - 1, len(scene["fruits"]) - 1)
    canvas = Canvas(right + MARGIN, bottom + MARGIN)
    canvas.text(((MARGIN + right) / 2, TOP / 2), "Crates sold", 26)
    body = ([city, *numbers] for city, numbers in zip(scene["cities"], scene["cells"], strict=True))
    for row, entries in enumerate([["City", *scene["fruits"]], *body], start=-1):
        _, top, _, under = cell(scene, row, 0)
        if row == -1 or (scene["striped"] and row % 2):
            canvas.box(MARGIN, top, right, under, TINTS[scene["tint"]] if row == -1 else STRIPE)
        for column, entry in enumerate(entries, start=-1):
            word_on_line(
                canvas, (cell(scene, row, column)[0] + COLUMN / 2, (top + under) / 2), str(entry), 20
            )
    canvas.line([(MARGIN, bottom), (right, bottom)], GREY, width=2)
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    asked = scene["asked"]
    rows = zip(scene["cities"], scene["cells"], strict=True)
    (city,) = (city for city, numbers in rows if numbers[asked["column"]] == asked["number"])
    return str(city)
