import json
import re

from benchmarks import gallery
from pixelproof.engine.library import builtin_worlds

ADVICE = "Run `make gallery`."


def entries():
    return json.loads(gallery.ENTRIES.read_text(encoding="utf-8"))


def test_the_gallery_shows_every_world_with_its_question_and_a_small_picture(load_world):
    worlds, shown = builtin_worlds(), entries()
    assert list(shown) == [world.id for world in worlds], ADVICE
    assert gallery.PAGE.read_text(encoding="utf-8") == gallery.page(worlds, shown), ADVICE
    for world_id, entry in shown.items():
        first, *_ = load_world(world_id).prompts.PROMPT_FAMILIES.values()
        assert re.fullmatch(".+".join(map(re.escape, re.split(r"\{\w+\}", first))), entry["question"]), ADVICE
        assert (gallery.IMAGES / f"{world_id}.webp").stat().st_size < gallery.MAX_IMAGE_BYTES


def test_the_measured_patterns_cover_seven_of_the_nine():
    assert len({entry["pattern"] for entry in entries().values() if entry["caveat"] != "incomplete"}) >= 7
