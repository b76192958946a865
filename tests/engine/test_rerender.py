from dataclasses import replace

import pytest

from pixelproof.engine.generate import generate
from pixelproof.engine.rerender import StoredScene, rerender
from tests.support import tiny


@pytest.fixture(scope="module")
def stored():
    return [
        StoredScene(str(scene.seed), scene.scene_json, "side", scene.questions[0].answer, scene.png)
        for scene in generate(tiny.world(), first_seed=0, count=2, trust=True)
    ]


def changes(stored, **edits):
    result = rerender(tiny.world(**edits), iter(stored), total=len(stored), trust=True)
    assert (result.scenes, result.passed) == (len(stored), not result.changes)
    return result.changes


def test_an_unchanged_world_changes_nothing(stored):
    assert changes(stored * 25) == ()


def test_one_level_of_one_pixel_is_reported(stored):
    renderer = (
        "def render(s): image = honest_render(s); image.putpixel((0, 0), (255, 255, 254)); return image"
    )
    found = changes(stored, renderer=renderer)
    assert [(change.key, change.changed_pixels, change.answer) for change in found] == [
        ("0", 1, "left"),
        ("1", 1, "right"),
    ]


def test_a_changed_label_is_reported(stored):
    (change,) = changes(stored, prompts="def correct_answer(family, decision): return 'left'")
    assert (change.key, change.stored_answer, change.answer, change.changed_pixels) == (
        "1",
        "right",
        "left",
        0,
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"scene_json": "{}"}, "no longer renders"),
        ({"png": b"not a PNG"}, "cannot be read"),
        ({"family": "colour"}, "family is gone"),
    ],
)
def test_one_damaged_instance_is_reported_and_the_rest_are_still_checked(stored, damage, message):
    (change,) = changes([replace(stored[0], **damage), stored[1]])
    assert message in change.message
