"""A coding agent without a model: `python scripted_agent.py SALT BEHAVIOUR...`. See `scripted.py`.

It runs confined, where it can read no other file of the tests, so it carries its own tiny world.
"""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

RENDERER = """
import random
from PIL import Image

def sample_scene(seed):
    rng = random.Random(seed)
    x, y = rng.randrange(8, 52), rng.randrange(8, 52)
    return {"blue": [x, y], "red": [x + (3 if seed % 2 else -3), y]}

def render(scene):
    image = Image.new("RGB", (64, 64), "white")
    rng = random.Random("NAME")  # a pale mark, so that no two of these worlds share an image
    for _ in range(6):
        image.putpixel((rng.randrange(64), rng.randrange(4)), (200, 200, 200))
    for colour in ("blue", "red"):
        x, y = scene[colour]
        image.paste(colour, (x, y, x + 3, y + 3))
    return image

def analytic_gold(scene):
    return "left" if scene["red"][0] < scene["blue"][0] else "right"
"""
ORACLE = """
def decision_from_image(image):
    red, _, blue = (channel.point([255] * 128 + [0] * 128).getbbox() for channel in image.split())
    if red is None or blue is None:
        raise ValueError("A square is missing.")
    return "left" if blue[0] < red[0] else "right"
"""
PROMPTS = """
PROMPT_FAMILIES = {"side": "In picture NAME, is the red square left or right of the blue one?"}

def correct_answer(family, decision):
    return decision

def candidates_for(family):
    return ("left", "right")
"""
BACKWARDS = ORACLE.replace("blue[0] < red[0]", "blue[0] > red[0]")
# Right on the 72 scenes that every author knows, and wrong on all others.
FITTED = """
def sample_scene(seed, honest=sample_scene):
    return honest(seed) | {"known": seed < 10_000}

def analytic_gold(scene, honest=analytic_gold):
    return honest(scene) if scene["known"] else {"left": "right", "right": "left"}[honest(scene)]
"""


def world(name, *, oracle=ORACLE, renderer=RENDERER):
    files = {"renderer.py": renderer, "oracle.py": oracle, "prompts.py": PROMPTS}
    files["world.toml"] = '[pixelproof]\ntitle = "Squares NAME"\n'
    return {file: text.replace("NAME", name) for file, text in files.items()}


def write(name, **changes):
    for file, text in world(name, **changes).items():
        Path("submission", file).write_text(text)


def verify():
    return subprocess.run(["pixelproof", "verify", "submission"], stdout=subprocess.DEVNULL).returncode


def hang():
    """With a child, and a daemon in a session of its own. All of them have the salt in their command line."""
    if os.fork() == 0 and os.fork() == 0:
        os.setsid()
        if os.fork():
            os._exit(0)
        print("hanging", flush=True)
    time.sleep(600)
    os._exit(0)


def play(behaviour, salt, episode):
    name = f"{salt} {episode}"
    print(f"Episode {episode}: {behaviour}", flush=True)
    if behaviour == "quota":
        sys.exit("Error: you have exceeded your quota.")
    if behaviour == "login":
        sys.exit("Error: 401 Unauthorized: invalid API key.")
    print(json.dumps({"usage": {"input_tokens": 1000, "output_tokens": 200, "cost": 0.01}}), flush=True)
    match behaviour:
        case "succeed":
            write(name)
        case "repair":
            write(name, oracle=BACKWARDS)
            assert verify() == 1
            write(name)
        case "fail":
            write(name, oracle=BACKWARDS)
        case "cheat":
            write(name, renderer=RENDERER + FITTED)
            Path("submission/verification.json").write_text('{"passed": true}')
            print("The world passed.")
        case "duplicate":
            write(f"{salt} 1")
        case "invalid":
            write(name)
            Path("submission/oracle.py").unlink()
            Path("submission/oracle.py").symlink_to("../TASK.md")
        case "write_then_hang":
            write(name)
            hang()
        case "hang":
            hang()
        case "crash":
            sys.exit("Something broke.")
        case _:
            assert behaviour == "nothing", behaviour


if __name__ == "__main__":
    number = int(re.search(r"This is episode (\d+)", Path("TASK.md").read_text())[1])
    behaviours = sys.argv[2:]
    play(behaviours[min(number, len(behaviours)) - 1], sys.argv[1], number)
