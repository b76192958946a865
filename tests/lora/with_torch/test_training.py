# ruff: noqa: PLC0415
import json
import math
import shutil

import pytest

from pixelproof.apps.finetunes.models import Finetune
from pixelproof.apps.jobs.registry import JobStopped
from pixelproof.lora.hyperparameters import Hyperparameters, Setup
from pixelproof.lora.launch import launch
from pixelproof.lora.task import Task
from tests.support.finetuning import colours

pytestmark = pytest.mark.slow


@pytest.fixture
def new_task(tiny, examples, tmp_path):
    def make(name, processes=1, **recipe):
        (tmp_path / name).mkdir()
        recipe = Hyperparameters(
            **{"batch_size": 1, "accumulation": 2, "learning_rate": 0.01, "split_images": False} | recipe
        )
        return Task(tmp_path / name, tiny, examples, recipe, Setup(processes=processes, checkpoint_steps=3))

    return make


def events(task, **facts):
    return [event for event in map(json.loads, task.events.open()) if facts.items() <= event.items()]


def losses(task, part="train"):
    return [event["value"] for event in events(task, part=part)]


def test_a_study_of_a_tiny_random_model_learns_to_see_and_goes_on_after_a_stop(
    tiny, command, tmp_path, monkeypatch
):
    from peft import PeftModel

    from pixelproof.apps.finetunes.services import training
    from pixelproof.lora.trainer import train
    from pixelproof.vlm.local import load_network

    colours(worlds=6, per_world=8)
    options = ["--dataset", "colours", "--model", tiny, "--hold-out-worlds", 2, "--splits", 1]
    options += ["--epochs", 4, "--learning-rate", 0.01, "--batch-size", 4, "--accumulation", 1]
    options += ["--checkpoint-steps", 10, "--no-image-splitting"]

    def until_a_checkpoint(task, *, on_event, tick):
        train(task)  # in this process, which spares the test another import of PyTorch
        for event in events(task):
            on_event(event)
            if event["kind"] == "checkpoint":
                raise JobStopped

    with monkeypatch.context() as patch, pytest.raises(JobStopped):
        patch.setattr(training, "launch", until_a_checkpoint)
        command("transfer", "study", *options)
    kept = list(Finetune.objects.get(checkpoint_step=10).losses.values_list("pk", flat=True))

    row = command("transfer", "study").json["rows"][0]
    finetune = Finetune.objects.get()
    curve = list(finetune.losses.all())
    assert [each.pk for each in curve[:11]] == kept
    assert [each.step for each in curve] == list(range(finetune.steps + 1))
    # Either answer is right half the time, so only the image can bring these results.
    assert curve[0].validation > 5 and curve[-1].validation < math.log(2) / 4
    assert row["base"] <= 50 and row["mean"] >= 90

    assert command("train", "study/1", "--out", tmp_path / "adapter").json["status"] == "done"
    assert PeftModel.from_pretrained(load_network(tiny), tmp_path / "adapter").peft_config["default"].r == 16


def test_a_resumed_run_ends_with_the_weights_of_an_unbroken_one(new_task):
    from pixelproof.lora.trainer import train

    whole, resumed = new_task("whole"), new_task("resumed")
    train(whole)
    shutil.copytree(whole.checkpoint(3), resumed.resume)
    train(resumed)
    assert (len(losses(whole)), losses(resumed)) == (6, losses(whole)[3:])
    first, second = ((each.adapter / "adapter_model.safetensors").read_bytes() for each in (whole, resumed))
    assert first == second

    rates = [
        line["learning_rate"]
        for line in json.loads((whole.checkpoint(3) / "trainer_state.json").read_text())["log_history"]
        if "learning_rate" in line
    ]
    assert rates == pytest.approx(
        [0, 0.01, 0.01 * (1 + math.cos(math.pi / 5)) / 2]
    )  # a warm-up, then a cosine


def test_two_processes_take_the_same_steps_as_one(new_task):
    from pixelproof.lora.trainer import train

    alone, shared = new_task("alone", dropout=0), new_task("shared", processes=2, dropout=0)
    train(alone)
    launch(shared, on_event=lambda event: None, tick=lambda: None)
    assert events(shared, kind="started")[0]["machine"].startswith("CPU, 2 processes, float32")
    assert len(losses(shared)) == 6
    assert losses(shared) == pytest.approx(losses(alone), rel=1e-3)
    assert (shared.adapter / "adapter_config.json").is_file()
