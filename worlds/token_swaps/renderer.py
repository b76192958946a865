"""Lettered tokens above their lanes, and a ladder of two-headed arrows that swap them."""

import itertools
import random
from typing import Any

from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.diagram import arrowhead
from pixelproof.kit.palette import BLUE, GREY, YELLOW

Scene = dict[str, Any]

WIDTH, HEIGHT = 720, 840
TOKENS_AND_SWAPS = {1: (4, 4), 2: (5, 8), 3: (6, 13)}
HEAD = 20


def sample_scene(seed: int, difficulty: int = 2) -> Scene:
    rng = random.Random(seed)
    tokens, count = TOKENS_AND_SWAPS[difficulty]
    pairs = [list(pair) for pair in itertools.combinations(range(tokens), 2)]
    swaps = [rng.choice(pairs)]
    for _ in range(count - 1):
        # Swaps that share just one lane neither cancel nor commute, so their order matters.
        swaps.append(rng.choice([pair for pair in pairs if len({*pair, *swaps[-1]}) == 3]))
    return {"tokens": rng.sample("ABCDEF"[:tokens], tokens), "swaps": swaps}


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(WIDTH, HEIGHT)
    lanes = [WIDTH * (lane + 0.5) / len(scene["tokens"]) for lane in range(len(scene["tokens"]))]
    for x, token in zip(lanes, scene["tokens"], strict=True):
        canvas.line([(x, 60), (x, HEIGHT - 30)], GREY)
        canvas.disc((x, 60), 34, GREY)
        canvas.disc((x, 60), 31, YELLOW)
        canvas.text((x, 60), token, 34)
    for step, swap in enumerate(scene["swaps"]):
        y = 100 + (HEIGHT - 140) * (step + 0.5) / len(scene["swaps"])
        left, right = sorted(lanes[lane] for lane in swap)
        canvas.line([(left + HEAD, y), (right - HEAD, y)], BLUE, width=5)
        arrowhead(canvas, (left + HEAD, y), (left, y), BLUE)
        arrowhead(canvas, (right - HEAD, y), (right, y), BLUE)
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    tokens = list(scene["tokens"])
    for first, second in scene["swaps"]:
        tokens[first], tokens[second] = tokens[second], tokens[first]
    return ", ".join(tokens)


def latent_symmetries(scene: Scene) -> list[tuple[str, Scene]]:
    return [("each swap named from its other end", {**scene, "swaps": [s[::-1] for s in scene["swaps"]]})]
