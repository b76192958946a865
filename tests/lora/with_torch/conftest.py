"""The tests that need PyTorch. Without it they are skipped, unless CI_TORCH is set: then they fail.

The modules import it inside their tests, so that collecting them costs nothing.
"""

import importlib.util
import os

import pytest

from tests.support.finetuning import colours


@pytest.fixture(scope="session", autouse=True)
def _torch():
    if not importlib.util.find_spec("peft"):
        (pytest.fail if os.environ.get("CI_TORCH") else pytest.skip)("The extra `train` is not installed.")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")  # more only spin, on so small a model
        yield


@pytest.fixture(scope="session")
def tiny(_torch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    importlib.import_module("tests.lora.with_torch.tiny").save_tiny_model(folder)
    return str(folder)


@pytest.fixture
def examples(command, tmp_path):
    """A split's folder, with 12 examples to train on and 4 for validation."""
    colours(worlds=3, per_world=8)
    command("split", "colours", "--hold-out-worlds", 1, "--validation", 0.25, "--out", tmp_path / "split")
    return tmp_path / "split"
