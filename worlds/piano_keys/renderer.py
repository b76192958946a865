"""An ordinary keyboard, except that the bracketed octave may have lost or gained a black key."""

import random
from typing import Any

from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.palette import BLACK, BLUE, WHITE

Scene = dict[str, Any]

WIDTH, HEIGHT = 1000, 640
BACKDROP = (226, 222, 214)
WHITE_KEYS = {1: (9, 10), 2: (11, 13), 3: (19, 24)}
SHARPS = (1, 2, 4, 5, 6)  # joints, counted in white keys from the left edge of C
E_TO_F = 3


def sample_scene(seed: int, difficulty: int = 2) -> Scene:
    rng = random.Random(seed)
    whites = rng.randint(*WHITE_KEYS[difficulty])
    octave = rng.randint(0, whites - 7)
    blacks = [joint for joint in range(1, whites) if (joint - octave) % 7 in SHARPS]
    usual = len(blacks)
    if seed % 3 == 0:
        blacks.remove(octave + rng.choice(SHARPS))
    elif seed % 3 == 2:
        blacks.append(octave + E_TO_F)
    key = round(rng.uniform(0.72, 0.95) * WIDTH / whites)
    length = round(key * rng.uniform(3.8, 4.8))
    # The black keys share the same ink however many they are, and their proportions vary too much to show it.
    share = (usual / len(blacks)) ** 0.5
    black_key = [key * rng.uniform(0.45, 0.66) * share, length * rng.uniform(0.5, 0.68) * share]
    return {
        "left": rng.randint(15, WIDTH - 15 - whites * key),
        "top": rng.randint(70, HEIGHT - 40 - length),
        "key": [key, length],
        "black_key": [round(side) for side in black_key],
        "whites": whites,
        "blacks": sorted(blacks),
        "octave": octave,
    }


def render(scene: Scene) -> Image.Image:
    canvas = Canvas(WIDTH, HEIGHT, BACKDROP)
    (key, length), top = scene["key"], scene["top"]
    joints = [scene["left"] + key * index for index in range(scene["whites"] + 1)]
    canvas.box(joints[0] - 2, top - 2, joints[-1] + 2, top + length + 2, BLACK)
    for x in joints[:-1]:
        canvas.box(x + 1.5, top + 1, x + key - 1.5, top + length - 1, WHITE)
    width, reach = scene["black_key"]
    for joint in scene["blacks"]:
        canvas.box(joints[joint] - width / 2, top, joints[joint] + width / 2, top + reach, BLACK)
    start, end = joints[scene["octave"]], joints[scene["octave"] + 7]
    canvas.line([(start, top - 9), (start, top - 24), (end, top - 24), (end, top - 9)], BLUE, width=5)
    return canvas.image()


def analytic_gold(scene: Scene) -> str:
    return str(sum(0 < joint - scene["octave"] < 7 for joint in scene["blacks"]))
