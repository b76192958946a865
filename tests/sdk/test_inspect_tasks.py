"""Runs the real `inspect eval` with its mock model, and imports the log. `make test-training` installs Inspect."""

# ruff: noqa: PLC0415
import importlib.util
import os
import subprocess
import sys

import pytest

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.evaluations.models import Response
from tests.support.factories import make_instance

pytestmark = pytest.mark.slow
MOCK_REPLY = "Default output from mockllm/model"


@pytest.fixture(autouse=True)
def _inspect(tmp_path, monkeypatch):
    if not importlib.util.find_spec("inspect_ai"):
        (pytest.fail if os.environ.get("CI_TORCH") else pytest.skip)("The extra `inspect` is not installed.")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


def imported_score(command, dataset, log):
    done = command("predictions", "import", log.location, "--dataset", dataset).json
    assert Response.objects.count() == log.results.total_samples
    return done["score"]


def test_a_release_runs_with_any_number_of_images_and_its_log_gives_the_same_score(command, tmp_path):
    from inspect_ai.log import read_eval_log

    dataset = Dataset.objects.create(name="mixed")
    for images, answer in ((0, MOCK_REPLY), (1, "other"), (16, "other")):
        make_instance(dataset, images=images, options=[MOCK_REPLY, "other"], answer=answer)
    command("release", "mixed", "--version", "1", "--out", tmp_path / "release")
    arguments = [
        "eval",
        "pixelproof/release",
        "-T",
        "folder=release",
        "--model",
        "mockllm/model",
        "--display",
        "none",
    ]
    # The mock model counts tokens with a vocabulary that it would download.
    (tmp_path / "tiktoken.py").write_text(
        "from types import SimpleNamespace\n"
        "def get_encoding(name): return SimpleNamespace(encode=lambda text, **_: text.split())"
    )
    subprocess.run([sys.executable, "-m", "inspect_ai", *arguments], cwd=tmp_path, check=True)

    log = read_eval_log(next((tmp_path / "logs").glob("*.eval")))
    assert log.status == "success"
    assert sorted(sum(part.type == "image" for part in each.input[0].content) for each in log.samples) == [
        0,
        1,
        16,
    ]
    accuracy = log.results.scores[0].metrics["accuracy"].value
    assert accuracy == imported_score(command, "mixed", log) == pytest.approx(1 / 3)


def test_the_worlds_task_asks_what_generate_stores(command, tmp_path):
    from inspect_ai import eval
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    replies = [ModelOutput.from_content("mockllm/model", "I looked. <answer>A</answer>") for _ in range(8)]
    replies[0].choices[0].stop_reason = replies[1].choices[0].stop_reason = "max_tokens"
    for reply in replies:
        reply.usage = ModelUsage()
    [log] = eval(
        "pixelproof/worlds",
        get_model("mockllm/model", custom_outputs=replies),
        task_args={"worlds": "circles_touch", "per_world": 4, "seed": 5},
        log_dir=str(tmp_path / "logs"),
        display="none",
    )
    command(
        "generate",
        "fresh",
        "--world",
        "circles_touch",
        "--per-world",
        4,
        "--seed",
        5,
        "--purpose",
        "evaluation",
    )
    assert 0 < log.results.scores[0].metrics["accuracy"].value == imported_score(command, "fresh", log) < 1
