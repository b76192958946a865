import shutil

import pytest
from click.testing import CliRunner

from benchmarks import replay_library
from pixelproof import paths
from pixelproof.engine.source import WorldSource


@pytest.fixture
def replay_with(tmp_path, monkeypatch):
    """Replays a library of one world, which has some code added to its renderer."""

    def run(code):
        folder = shutil.copytree(paths.WORLDS / "acute_angle", tmp_path / "acute_angle")
        with (folder / "renderer.py").open("a") as renderer:
            renderer.write(code)
        monkeypatch.setattr(replay_library, "builtin_worlds", lambda: [WorldSource.from_folder(folder)])
        return CliRunner().invoke(replay_library.main, ["--scenes", "10", "--seed", "1"])

    return run


def test_a_sound_world_passes_at_each_level(replay_with):
    result = replay_with("")
    assert result.exit_code == 0
    assert "3 of 3 replays passed" in result.output


def test_a_disagreement_fails(replay_with):
    result = replay_with("def analytic_gold(scene): return 'yes'")
    assert result.exit_code == 1
    assert "The forward program says 'yes'" in result.output


def test_a_tenth_quarantined_fails_though_a_plain_replay_allows_it(replay_with):
    result = replay_with(
        "_sample = sample_scene\n"
        "def sample_scene(seed, difficulty=2): return {**_sample(seed, difficulty), 'seed': seed}\n"
        "def is_quarantined(scene): return scene['seed'] % 10 == 0\n"
    )
    assert result.exit_code == 1
    assert "acute_angle 1 9 1 0 FAIL" in " ".join(result.output.split())
