import pytest

from benchmarks.replay import bare_loop
from pixelproof import paths


@pytest.mark.parametrize("world", ["acute_angle", "bar_chart", "table_lookup"])
def test_the_benchmarks_bare_loop_runs_worlds_with_fixed_and_with_filled_in_questions(world):
    wall, _ = bare_loop(paths.WORLDS / world, range(3))  # it raises where the two programs disagree
    assert wall > 0
