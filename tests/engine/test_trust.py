import pytest

from pixelproof import paths
from pixelproof.engine.library import builtin_worlds, bundled_world, teaching_worlds
from pixelproof.engine.replay import replay
from pixelproof.engine.results import UntrustedWorldError
from pixelproof.engine.source import WorldSource
from tests.support import tiny


@pytest.fixture(autouse=True)
def library(tmp_path, monkeypatch, no_sandbox):
    tiny.write(tmp_path / "sides", oracle="# built in")
    tiny.write(tmp_path / "_teaching" / "lesson", oracle="# for teaching")
    monkeypatch.setattr(paths, "WORLDS", tmp_path)


def test_teaching_worlds_are_bundled_but_not_in_the_library():
    assert [world.id for world in builtin_worlds()] == ["sides"]
    assert [world.id for world in teaching_worlds()] == ["lesson"]
    assert bundled_world("_teaching/lesson") is None


@pytest.mark.parametrize("world_id", ["sides", "lesson"])
def test_bundled_source_runs_without_a_sandbox_and_the_result_says_so(world_id):
    result = replay(WorldSource.from_files("renamed", bundled_world(world_id).files), scenes=2)
    assert (result.passed, result.provenance.isolation) == (True, "none")


def test_other_source_is_refused_even_under_a_built_in_id():
    with pytest.raises(UntrustedWorldError, match="--trust"):
        replay(WorldSource.from_files("sides", tiny.files()))


def test_it_runs_once_the_user_vouches_for_it():
    assert replay(tiny.world(), scenes=2, trust=True).passed
