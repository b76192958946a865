"""Tiny worlds for the catalogue's tests. Each keyword is code appended to that module."""

from pixelproof.apps.catalog.services.generation import generate_dataset
from pixelproof.apps.catalog.services.worlds import open_campaign, store_version, world_for
from pixelproof.apps.catalog.world_params import Generate
from pixelproof.apps.jobs.registry import no_progress
from pixelproof.engine.source import WorldSource
from tests.support import tiny

ALWAYS_LEFT = "def decision_from_image(image): return 'left'"
RAISES = "def decision_from_image(image): return 1 / 0"
TWO_FAMILIES = """
PROMPT_FAMILIES = {"red": "On which side is the red square?", "blue": "On which side is the blue square?"}
def correct_answer(family, decision):
    return decision if family == "red" else {"left": "right", "right": "left"}[decision]
"""
LEVELS = {
    "renderer": "def sample_scene(seed, difficulty=1): return honest_sample(seed + 1000 * difficulty)",
    "toml": '[pixelproof]\nprofile = "search"\ndifficulties = [1, 2]\ndefault_difficulty = 1',
}


def asking(question):
    return f"PROMPT_FAMILIES = {{'side': {question!r}}}"


def distinct(number):
    """Changes that give a question and images of its own."""
    assert number <= 4, "A larger crop would cut the red square off a few scenes."
    return {
        "prompts": asking(f"Which side, in world {number}?"),
        "renderer": f"def render(scene): return honest_render(scene).crop((0, 0, 64, {63 - number}))",
    }


def source(slug="tiny", **changes):
    return WorldSource.from_files(slug, tiny.files(**changes))


def catalogue(slug="tiny", campaign="Trials", **changes):
    """Files a world, or a new version of it, without checking it."""
    made = source(slug, **changes)
    world = world_for(source=made, campaign=open_campaign(name=campaign))
    store_version(world=world, source=made)
    return world


def generated(*, worlds, progress=no_progress, **asked):
    return generate_dataset(Generate(worlds=tuple(each.slug for each in worlds), **asked), progress=progress)
