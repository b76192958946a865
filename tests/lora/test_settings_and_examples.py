import json
import subprocess
import sys
from dataclasses import astuple

import pytest

from pixelproof.errors import InputError
from pixelproof.lora.examples import read_examples
from pixelproof.lora.hyperparameters import Hyperparameters, Setup
from pixelproof.vlm.prompts import chat_content

ROW = {
    "images": ["a.png"],
    "messages": [
        {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": "How many?"}]},
        {"role": "assistant", "content": "3"},
    ],
}


def test_the_default_recipe_is_the_methods():
    assert astuple(Hyperparameters())[:8] == (16, 32, 0.05, 1, 1e-4, 0.03, 2, 8)


@pytest.mark.parametrize(("gpus", "processes"), [(0, 1), (1, 1), (2, 2), (3, 2), (4, 4), (16, 8)])
def test_gpus_are_used_as_far_as_they_keep_the_recipe(gpus, processes):
    assert Setup().processes_for(Hyperparameters(), gpus=gpus) == processes


@pytest.mark.parametrize(("processes", "message"), [(3, "evenly"), (4, "this machine has 2")])
def test_processes_that_cannot_work_are_refused(processes, message):
    with pytest.raises(InputError, match=message):
        Setup(processes=processes).processes_for(Hyperparameters(), gpus=2)


def test_a_file_saved_on_windows_gives_the_same_examples(tmp_path):
    (tmp_path / "a.png").touch()
    (tmp_path / "train.jsonl").write_text(json.dumps(ROW))
    plain = read_examples(tmp_path)
    (tmp_path / "train.jsonl").write_text(f"\ufeff{json.dumps(ROW)}\r\n\r\n")
    assert read_examples(tmp_path) == plain
    assert astuple(plain.train[0]) == ((tmp_path / "a.png",), "How many?", "3")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "not JSON"),
        ("[]", "needs `images`"),
        (json.dumps(ROW | {"images": ["b.png"]}), "'b.png' is missing"),
        (json.dumps(ROW | {"not_for_training": True}), "not for training"),
        (json.dumps(ROW).replace('"3"', '" "'), "the answer must be"),
        (json.dumps(ROW).replace('"3"', r'"\ud800"'), "not valid Unicode"),
    ],
)
def test_a_bad_example_is_named_by_its_line(tmp_path, line, message):
    (tmp_path / "a.png").touch()
    (tmp_path / "train.jsonl").write_text(f"{json.dumps(ROW)}\n{line}\n")
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        read_examples(tmp_path)


def test_the_site_and_the_commands_never_try_to_import_the_extra():
    code = """
import sys, django
class Refusing:
    def find_spec(self, name, *more):
        assert name not in ("torch", "transformers", "peft", "accelerate"), name
sys.meta_path.insert(0, Refusing())
django.setup()
import pixelproof.urls, pixelproof.cli.training
from pixelproof.apps.jobs.registry import load_handlers
load_handlers()
print("pixelproof.lora.launch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True\n"


@pytest.mark.parametrize(
    ("images", "prompt"),
    [(0, "What is 2 + 2?"), (2, "Is <image 1> in <image 2>? Say so."), (3, "Which is the odd one out?")],
)
def test_any_number_of_images_gives_back_the_prompt_that_a_model_is_asked(tmp_path, images, prompt):
    names = [f"{number}.png" for number in range(images)]
    for name in names:
        (tmp_path / name).touch()
    asked, answered = (
        {"role": "user", "content": chat_content(prompt, images)},
        {"role": "assistant", "content": "A"},
    )
    rows = [{"messages": [asked, answered]}, {"prompt": [asked], "completion": [answered]}]
    (tmp_path / "train.jsonl").write_text("\n".join(json.dumps(row | {"images": names}) for row in rows))
    read = read_examples(tmp_path).train
    assert [(each.prompt, [image.name for image in each.images]) for each in read] == [(prompt, names)] * 2
