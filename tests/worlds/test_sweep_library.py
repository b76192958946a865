import json
import shutil

import pytest
from click.testing import CliRunner

from benchmarks import sweep_library
from pixelproof import paths


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The only world of the library."""
    folder = shutil.copytree(paths.WORLDS / "acute_angle", tmp_path / "worlds" / "acute_angle")
    monkeypatch.setattr(paths, "WORLDS", folder.parent)
    monkeypatch.setattr(sweep_library, "SLICE", 2)
    return folder


def sweep(log, scenes):
    return CliRunner().invoke(sweep_library.main, [str(log), "--scenes", str(scenes)])


def test_a_second_run_goes_on_with_new_scenes_at_the_next_levels(folder, tmp_path):
    log = tmp_path / "log"
    assert (sweep(log, 2).exit_code, sweep(log, 6).exit_code) == (0, 0)
    slices = [json.loads(line) for line in log.read_text().splitlines()]
    start = slices[0]["first_seed"]
    assert [(part["level"], part["first_seed"] - start) for part in slices] == [(1, 0), (2, 2), (3, 4)]


def test_a_changed_world_starts_again_and_its_failures_are_named(folder, tmp_path):
    sweep(tmp_path / "log", 2)
    with (folder / "renderer.py").open("a") as renderer:
        renderer.write("def analytic_gold(scene): return 'yes'")
    result = sweep(tmp_path / "log", 2)
    assert result.exit_code == 1
    assert "at level 1: forward 'yes', inverse 'no'" in result.output
