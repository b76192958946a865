"""A grouped bar chart with a legend. The question names one bar, by its city and its year."""

import random
from typing import Any

from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.diagram import word_on_line
from pixelproof.kit.palette import BLACK, BLUE, GREEN, ORANGE, PINK

Scene = dict[str, Any]

WIDTH, HEIGHT = 1000, 680
LEFT, TOP, RIGHT, BOTTOM = 90, 120, 970, 620  # of the plot
GRID = (205, 205, 205)
COLOURS = (BLUE, ORANGE, GREEN, PINK)
CITIES = [
    "Accra", "Cairo", "Delhi", "Dubai", "Hanoi", "Lagos", "Lima", "Miami", "Oslo", "Paris", "Perth",
    "Quito", "Rome", "Seoul", "Tokyo",
]  # fmt: skip
TITLES = ("Orders by city", "Visitors by city", "Tickets sold by city", "New members by city")
LEVELS = {1: (4, 2, 5), 2: (6, 3, 10), 3: (9, 4, 10)}  # cities, years, and steps up the axis


def sample_scene(seed: int, difficulty: int = 2) -> Scene:
    rng = random.Random(seed)
    cities, years, steps = LEVELS[difficulty]
    step, first_year = rng.choice([2, 4, 10, 20, 50, 100]), rng.randint(2012, 2021)
    base = step * rng.randint(0, 5) if difficulty == 3 else 0
    possible = range(base + step // 2, base + step * steps + 1, step // 2)
    series: list[Scene] = [
        {"year": first_year + index, "colour": colour, "values": rng.sample(possible, cities)}
        for index, colour in enumerate(rng.sample(range(len(COLOURS)), years))
    ]
    year = rng.randrange(years)
    values = series[year]["values"]
    return {
        "title": rng.choice(TITLES),
        "axis": [base + step * index for index in range(steps + 1)],
        "cities": rng.sample(CITIES, cities),
        "series": series,
        "asked": {"series": year, "city": values.index(sorted(values)[seed % cities])},
    }


def question_fields(scene: Scene) -> dict[str, str | int]:
    asked = scene["asked"]
    return {"city": scene["cities"][asked["city"]], "year": scene["series"][asked["series"]]["year"]}


def height_of(scene: Scene, value: int) -> float:
    axis = scene["axis"]
    return float(BOTTOM - (BOTTOM - TOP) * (value - axis[0]) / (axis[-1] - axis[0]))


def bar(scene: Scene, series: int, city: int) -> tuple[float, float, float, float]:
    pitch = (RIGHT - LEFT) / len(scene["cities"])
    width = 0.76 * pitch / len(scene["series"])
    left = LEFT + (city + 0.12) * pitch + series * width
    return left + 1, height_of(scene, scene["series"][series]["values"][city]), left + width - 1, BOTTOM


def swatch(scene: Scene, series: int) -> tuple[float, float, float, float]:
    left = WIDTH / 2 + 130 * (series - len(scene["series"]) / 2) + 20
    return left, 68, left + 20, 88


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(WIDTH, HEIGHT)
    canvas.text((WIDTH / 2, 32), scene["title"], 26)
    for value in scene["axis"]:
        y = height_of(scene, value)
        canvas.line([(LEFT, y), (RIGHT, y)], GRID, width=1.5)
        canvas.text((LEFT - 16 - 7 * len(str(value)), y), str(value), 20)
    for index, series in enumerate(scene["series"]):
        key = swatch(scene, index)
        canvas.box(*key, COLOURS[series["colour"]])
        canvas.text((key[2] + 38, 78), str(series["year"]), 20)
        for city in range(len(scene["cities"])):
            canvas.box(*bar(scene, index, city), COLOURS[series["colour"]])
    for city, name in enumerate(scene["cities"]):
        x = LEFT + (city + 0.5) * (RIGHT - LEFT) / len(scene["cities"])
        word_on_line(canvas, (x, BOTTOM + 26), name, 20)
    canvas.line([(LEFT, TOP - 10), (LEFT, BOTTOM), (RIGHT, BOTTOM)], BLACK, width=2)
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    """The bar's value, and how many of its year are taller."""
    values = scene["series"][scene["asked"]["series"]]["values"]
    own = values[scene["asked"]["city"]]
    return f"{own}|{sum(value > own for value in values)}"
