import runpy
import sys
from types import SimpleNamespace

import pytest

from benchmarks.bare import wording_for
from pixelproof import paths


@pytest.fixture
def load_world():
    """A built-in world's three modules, run in this process so that a test can hand them its own scene."""

    def load(world_id):
        return SimpleNamespace(
            **{
                name: SimpleNamespace(**runpy.run_path(str(paths.WORLDS / world_id / f"{name}.py")))
                for name in ("renderer", "oracle", "prompts")
            }
        )

    return load


@pytest.fixture
def both_answers(load_world):
    """What a world's forward and inverse programs each make of a scene."""

    def answer(world_id, scene):
        world = load_world(world_id)
        image = world.renderer.render(scene)
        words = wording_for(world.renderer, world.oracle, world.prompts, scene)
        return world.renderer.analytic_gold(scene), world.oracle.decision_from_image(image, **words)

    return answer


@pytest.fixture
def marks_of(load_world, monkeypatch):
    """The marks that a built-in world's proof gives for a scene."""

    def marks(world_id, scene):
        monkeypatch.setitem(sys.modules, "renderer", load_world(world_id).renderer)
        return runpy.run_path(str(paths.WORLDS / world_id / "proof.py"))["marks"](scene)

    return marks
