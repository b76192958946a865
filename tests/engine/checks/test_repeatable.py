import pytest

UNREPEATABLE = {
    "unseeded chance": {"renderer": "def sample_scene(seed): return honest_sample(random.randrange(10**9))"},
    "NumPy's global generator": {
        "renderer": """
            import numpy as np
            SALT = int(np.random.randint(10**9))
            def sample_scene(seed): return honest_sample(seed + 2 * SALT)
        """
    },
    "a string's hash": {"renderer": "def sample_scene(seed): return honest_sample(hash(str(seed)))"},
    "one generator for every scene": {
        "renderer": """
            shared = random.Random(0)
            def sample_scene(seed): return honest_sample(shared.randrange(10**9))
        """
    },
    "chance in the renderer": {
        "renderer": """
            def render(scene):
                image = honest_render(scene)
                image.putpixel((random.randrange(64), 0), (200, 200, 200))
                return image
        """
    },
    "a scene kept in a global": {
        "renderer": """
            def sample_scene(seed):
                global last
                last = honest_sample(seed)
                return last
            def render(scene): return honest_render(last)
        """
    },
    "keys that JSON turns to text": {
        "renderer": """
            def sample_scene(seed): return {1: honest_sample(seed)}
            def render(scene): return honest_render(scene[1])
            def analytic_gold(scene): return honest_gold(scene[1])
        """
    },
    "options in a set's order": {
        "prompts": "def candidates_for(family): return tuple({'left', 'right', *'abcdefg'})"
    },
}
TWINS = "def latent_symmetries(scene): return iter([('relabelled', {**scene, %s})])\n"


@pytest.mark.parametrize("changes", UNREPEATABLE.values(), ids=UNREPEATABLE)
def test_a_world_that_does_not_repeat_fails(checks, changes):
    result = checks(**changes)
    assert (result["agreement"].status, result["deterministic"].status) == ("pass", "fail")


def test_a_true_twin_passes(checks):
    assert checks(renderer=TWINS % "'note': 1")["symmetry"].status == "pass"


def test_a_twin_with_other_pixels_fails(checks):
    symmetry = checks(renderer=TWINS % "'red': [scene['red'][0], 0]")["symmetry"]
    assert symmetry.status == "fail"
    assert "'relabelled' has other pixels" in symmetry.detail


def test_a_twin_with_another_decision_fails(checks):
    renderer = (
        TWINS % "'label': 'up'" + "def analytic_gold(scene): return scene.get('label', honest_gold(scene))"
    )
    assert "changes the decision" in checks(renderer=renderer)["symmetry"].detail
