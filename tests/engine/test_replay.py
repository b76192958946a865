import json

import pytest

from pixelproof.engine import seeds
from pixelproof.engine.replay import replay
from pixelproof.engine.results import to_json
from pixelproof.errors import InputError
from tests.support import tiny

MARKED = "def sample_scene(seed): return {'seed': seed, **honest_sample(seed)}\n"
LEVELS = """
    def sample_scene(seed, difficulty=1): return {"level": difficulty, **honest_sample(seed)}
    def analytic_gold(scene): return "left" if scene["level"] == 3 else honest_gold(scene)
"""


def test_it_takes_200_fresh_scenes_and_reports_progress_to_the_end():
    calls = []
    result = replay(tiny.world(), trust=True, progress=lambda *call: calls.append(call))
    assert (result.passed, result.scenes, result.agreed, result.quarantined) == (True, 200, 200, 0)
    assert result.first_seed in seeds.RANGES["replay"]
    assert result.seed != replay(tiny.world(), scenes=1, trust=True).seed
    assert calls == sorted(calls)
    assert calls[-1] == (200, 200)


def test_rare_faults_are_all_counted_and_the_seed_brings_them_back():
    world = tiny.world(
        renderer=MARKED
        + "def analytic_gold(scene): return {0: 'up', 1: None}.get(scene['seed'] % 100, honest_gold(scene))"
    )
    result = replay(world, trust=True)
    assert (result.passed, result.agreed, result.failed) == (False, 196, 4)
    assert {(f.seed % 100, f.check) for f in result.failures} == {(0, "agreement"), (1, "contract")}
    assert replay(world, seed=result.seed, trust=True) == result
    assert json.loads(json.dumps(to_json(result)))["failures"][0]["seed"] == result.failures[0].seed


@pytest.mark.parametrize(("one_in", "passed"), [(4, True), (3, False)])
def test_it_passes_with_at_most_a_quarter_quarantined(one_in, passed):
    world = tiny.world(renderer=MARKED + f"def is_quarantined(scene): return scene['seed'] % {one_in} == 0")
    result = replay(world, scenes=24, trust=True)
    assert (result.passed, result.quarantined, result.agreed) == (passed, 24 // one_in, 24 - 24 // one_in)


def test_a_world_that_does_not_load_has_not_passed():
    result = replay(tiny.world(oracle="1 / 0"), trust=True)
    assert (result.passed, result.agreed, result.failures[0].check) == (False, 0, "contract")


def test_the_difficulty_reaches_the_sampler_whether_or_not_it_is_declared():
    declared = "[pixelproof]\ndifficulties = [1, 3]\ndefault_difficulty = 3"
    assert replay(tiny.world(renderer=LEVELS), scenes=4, trust=True).passed
    assert not replay(tiny.world(renderer=LEVELS), scenes=4, difficulty=3, trust=True).passed
    assert not replay(tiny.world(renderer=LEVELS, toml=declared), scenes=4, trust=True).passed


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({}, {"scenes": 0}, "number of scenes"),
        ({}, {"difficulty": 2}, "tiny has no difficulties"),
        ({"renderer": LEVELS, "toml": "pixelproof.difficulties = [1, 3]"}, {"difficulty": 2}, "it has 1, 3"),
    ],
)
def test_bad_options_are_bad_input(changes, options, message):
    with pytest.raises(InputError, match=message):
        replay(tiny.world(**changes), trust=True, **options)
