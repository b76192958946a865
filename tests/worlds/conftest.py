import runpy
from types import SimpleNamespace

import pytest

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
        return world.renderer.analytic_gold(scene), world.oracle.decision_from_image(image)

    return answer
