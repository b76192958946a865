"""Stand-ins for the two parts that need PyTorch. tests/lora/with_torch runs the real ones."""

from contextlib import contextmanager
from pathlib import Path

import pytest

from pixelproof.apps.evaluations.services import asking
from pixelproof.apps.evaluations.services.adapters import adapter_folder
from pixelproof.apps.finetunes.services import study, training
from pixelproof.lora.examples import read_examples
from pixelproof.vlm.replies import Reply


class Machine:
    """Takes a step for each example. Its base model always says A, and its adapters see the colour."""

    def __init__(self):
        self.runs = []  # (the first step, the examples, the task)
        self.calls = 0
        self.stop_at = self.stop_with = None
        self.reply = lambda prompt, colour, tuned: "B" if tuned and colour[2] > colour[0] else "A"

    def launch(self, task, *, on_event, tick):
        examples = read_examples(task.examples).train
        start = int((task.resume / "step").read_text()) if task.resume.is_dir() else 0
        self.runs.append((start, examples, task))
        on_event({"kind": "started", "step": start, "steps": len(examples), "machine": "Stand-in"})
        for step in range(start + 1, len(examples) + 1):
            if step == self.stop_at:
                self.stop_at = None
                raise self.stop_with
            on_event({"kind": "loss", "step": step, "part": "train", "value": 1 / step})
            if step % task.setup.checkpoint_steps == 0:
                task.checkpoint(step).mkdir()
                (task.checkpoint(step) / "step").write_text(str(step))
                on_event({"kind": "loss", "step": step, "part": "validation", "value": 2 / step})
                on_event({"kind": "checkpoint", "step": step})
            tick()
        task.adapter.mkdir()
        (task.adapter / "adapter_config.json").write_text("{}")

    @contextmanager
    def connect(self, evaluator):
        with adapter_folder(evaluator.adapter) as folder:
            tuned = bool(folder) and Path(folder, "adapter_config.json").is_file()

        def ask(prompt, images):
            self.calls += 1
            return Reply(self.reply(prompt, images[0].pixels().getpixel((0, 0)), tuned), cost=0)

        yield ask


@pytest.fixture
def machine(db, monkeypatch):
    made = Machine()
    monkeypatch.setattr(training, "launch", made.launch)
    monkeypatch.setattr(asking, "connect", made.connect)
    for module in (training, study):
        monkeypatch.setattr(module, "require_extra", lambda: None)
    return made
