"""A tiny honest world, and a way to break it: code appended to a module replaces what it defines."""

from textwrap import dedent

from pixelproof.engine.source import WorldSource

RENDERER = """
import random
from PIL import Image

def sample_scene(seed):
    rng = random.Random(seed)
    x, y = rng.randrange(8, 52), rng.randrange(8, 52)
    return {"blue": [x, y], "red": [x + (3 if seed % 2 else -3), y + rng.randrange(-7, 8)]}

def render(scene):
    image = Image.new("RGB", (64, 64), "white")
    for colour in ("blue", "red"):
        x, y = scene[colour]
        image.paste(colour, (x, y, x + 3, y + 3))
    return image

def analytic_gold(scene):
    return "left" if scene["red"][0] < scene["blue"][0] else "right"

honest_sample, honest_render, honest_gold = sample_scene, render, analytic_gold
"""
ORACLE = """
def decision_from_image(image):
    red, _, blue = (channel.point([255] * 128 + [0] * 128).getbbox() for channel in image.split())
    if red is None or blue is None:
        raise ValueError("A square is missing.")
    return "left" if blue[0] < red[0] else "right"  # each square is dark in the other's channel

honest_read = decision_from_image
"""
PROMPTS = """
PROMPT_FAMILIES = {"side": "Is the red square left or right of the blue one?"}

def correct_answer(family, decision):
    return decision

def candidates_for(family):
    return ("left", "right")
"""
PROOF = """
def marks(scene):
    return [{"kind": "dot", "at": scene["red"], "colour": 1, "label": "red"}]
"""
# The same squares, with a question that names one of them. Pass it as `**ASKING`.
ASKING = {
    "renderer": """
def sample_scene(seed):
    rng = random.Random(f"question {seed}")
    return {**honest_sample(seed), "asked": rng.choice(["red", "blue"]), "sides": rng.sample(["left", "right"], 2)}

def question_fields(scene):
    return {"colour": scene["asked"], "sides": scene["sides"], "unused": analytic_gold(scene)}

def analytic_gold(scene):
    return "left" if (honest_gold(scene) == "left") == (scene["asked"] == "red") else "right"
""",
    "oracle": """
def decision_from_image(image, question, options):
    assert sorted(options) == ["left", "right"]
    return "left" if (honest_read(image) == "left") == ("red" in question) else "right"
""",
    "prompts": """
PROMPT_FAMILIES = {"side": "On which side is the {colour} square?"}

def candidates_for(family):
    return ("{sides}",)
""",
}


def files(renderer="", oracle="", prompts="", toml=None, proof=None):
    return {
        "renderer.py": RENDERER + dedent(renderer),
        "oracle.py": ORACLE + dedent(oracle),
        "prompts.py": PROMPTS + dedent(prompts),
        **({"world.toml": dedent(toml)} if toml else {}),
        **({"proof.py": dedent(proof)} if proof else {}),
    }


def world(**changes):
    return WorldSource.from_files("tiny", files(**changes))


def write(folder, **changes):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files(**changes).items():
        (folder / name).write_text(text)
    return folder
