import io
import json

import pytest
from PIL import Image

from pixelproof.engine.generate import Scene, generate
from pixelproof.engine.results import Failure, WorldError
from tests.support import tiny

MARKED = "def sample_scene(seed): return {'seed': seed, **honest_sample(seed)}\n"


def run(count, **changes):
    return list(generate(tiny.world(**changes), first_seed=1000, count=count, trust=True))


def test_scenes_come_in_seed_order_with_their_own_images_and_answers():
    scenes = run(50)
    assert [scene.seed for scene in scenes] == list(range(1000, 1050))
    for scene in scenes:
        red = json.loads(scene.scene_json)["red"]
        assert Image.open(io.BytesIO(scene.png)).getpixel(red) == (255, 0, 0)
        assert scene.questions[0].answer == ("right" if scene.seed % 2 else "left")
    assert run(3) == scenes[:3]


def test_an_image_loses_its_metadata():
    renderer = "def render(s): image = honest_render(s); image.info['icc_profile'] = b'left'; return image"
    (scene,) = run(1, renderer=renderer)
    assert Image.open(io.BytesIO(scene.png)).info == {}


def test_quarantined_scenes_are_passed_over_and_disagreements_are_reported():
    renderer = (
        MARKED
        + "def is_quarantined(scene): return scene['seed'] == 1000\n"
        + "def analytic_gold(scene): return 'left' if scene['seed'] == 1001 else honest_gold(scene)"
    )
    made = [(type(each), each.seed) for each in run(2, renderer=renderer)]
    assert made == [(Failure, 1001), (Scene, 1002), (Scene, 1003)]


def test_it_gives_up_on_a_world_with_no_fit_scenes():
    with pytest.raises(WorldError, match="only 0 fit scenes"):
        run(10, renderer="def is_quarantined(scene): return True")


@pytest.mark.parametrize(("margin", "kept"), [("3", 3.0), ("float('inf')", None)])
def test_a_margin_is_a_finite_number_or_none(margin, kept):
    assert run(1, renderer=f"def margin(scene): return {margin}")[0].margin == kept


@pytest.mark.parametrize(
    ("left", "right", "kind"),
    [("7", "12", "integer"), ("3", "2, 1", "sequence"), ("none", "B, E", "set"), ("cat", "dog", "text")],
)
def test_an_undeclared_answer_kind_is_inferred_from_more_than_the_scenes_asked_for(left, right, kind):
    prompts = f"""
        def candidates_for(family): return None
        def correct_answer(family, decision): return {left!r} if decision == "left" else {right!r}
    """
    (question,) = run(1, prompts=prompts)[0].questions
    assert (question.answer, question.answer_kind, question.options) == (left, kind, ())
