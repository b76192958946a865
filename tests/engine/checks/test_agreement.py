import io

import pytest
from PIL import Image

from pixelproof.engine.seeds import FIXED_SEEDS
from pixelproof.engine.verify import verify
from tests.support import tiny

PIANO = {
    "renderer": """
        def sample_scene(seed):
            return {"black_keys": 4 + seed % 2, "left": seed % 60}

        def render(scene):
            image = Image.new("RGB", (100, 16), "white")
            for key in range(5):  # whatever the scene says
                left = scene["left"] + 2 + 6 * key
                image.paste("black", (left, 0, left + 3, 10))
            return image

        def analytic_gold(scene):
            return str(scene["black_keys"])
    """,
    "oracle": r"""
        def decision_from_image(image):
            return str(image.convert("L").tobytes()[: image.width].count(b"\xff\x00"))
    """,
    "prompts": "def candidates_for(family): return ()",
}


def test_five_keys_drawn_where_the_scene_says_four_fails_with_the_evidence(checks):
    agreement = checks(**PIANO)["agreement"]
    assert agreement.status == "fail"
    assert "48 of 96" in agreement.detail
    failure = agreement.failures[0]
    assert (failure.seed % 2, failure.forward, failure.inverse) == (0, "4", "5")
    assert Image.open(io.BytesIO(failure.png)).getpixel((failure.seed % 60 + 2 + 6 * 4, 0)) == (0, 0, 0)


def test_one_wrong_scene_is_enough(checks):
    renderer = """
        def sample_scene(seed): return {"seed": seed, **honest_sample(seed)}
        def analytic_gold(scene): return "left" if scene["seed"] == 9931 else honest_gold(scene)
    """
    assert [failure.seed for failure in checks(renderer=renderer)["agreement"].failures] == [9931]


@pytest.mark.parametrize("word", ["abstain", "ABSTAIN", "ambiguous"])
def test_declining_is_no_agreement_even_when_the_forward_program_says_the_same(checks, word):
    result = checks(
        renderer=f"def analytic_gold(scene): return {word!r}",
        oracle=f"def decision_from_image(image): return {word!r}",
    )
    assert result["agreement"].status == "fail"
    assert result["agreement"].failures[0].inverse is None


def test_an_inverse_program_that_raises_shows_where(checks):
    failure = checks(oracle="def decision_from_image(image): return image.colour")["agreement"].failures[0]
    assert "AttributeError" in failure.message
    assert 'File "oracle.py"' in failure.traceback


def test_a_world_fitted_to_the_known_scenes_fails_on_fresh_ones_which_the_seed_brings_back():
    fitted = tiny.world(
        renderer=f"""
            def sample_scene(seed): return {{"known": seed in {FIXED_SEEDS}, **honest_sample(seed)}}
            def analytic_gold(scene): return honest_gold(scene) if scene["known"] else "left"
        """
    )
    first, other = verify(fitted, trust=True), verify(fitted, trust=True)
    assert not first.passed
    assert first.checks[2].failures != other.checks[2].failures
    assert verify(fitted, seed=first.seed, trust=True).checks[2] == first.checks[2]
