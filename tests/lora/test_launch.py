"""The real training process, with a stand-in for the module `torch`."""

import os

import psutil
import pytest

from pixelproof.errors import InputError
from pixelproof.lora.hyperparameters import Hyperparameters, Setup
from pixelproof.lora.launch import launch
from pixelproof.lora.task import Task


@pytest.fixture
def run(tmp_path, monkeypatch):
    def start(torch, tick=lambda: None, **setup):
        (tmp_path / "torch.py").write_text(torch)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
        launch(
            Task(tmp_path, "model", tmp_path, Hyperparameters(), Setup(**setup)), on_event=print, tick=tick
        )

    return start


def test_a_background_run_gives_way_and_ends_when_it_is_stopped(run, tmp_path):
    seen = []

    def stop_once_it_is_busy():
        if pids := list(tmp_path.glob("*.pid")):
            seen.append((process := psutil.Process(int(pids[0].stem)), process.nice()))
            raise KeyboardInterrupt

    busy = f"import os, time\nopen(f'{tmp_path}/{{os.getpid()}}.pid', 'w')\ntime.sleep(600)"
    with pytest.raises(KeyboardInterrupt):
        run(busy, stop_once_it_is_busy, background=True)
    ((process, niceness),) = seen
    process.wait(30)
    assert niceness == min(19, os.nice(0) + 15)


@pytest.mark.parametrize(
    ("torch", "message"),
    [
        ("raise RuntimeError('No driver.')", "RuntimeError: No driver"),
        ("import os; os.kill(os.getpid(), 9)", "want of memory"),
    ],
)
def test_a_process_that_dies_gives_its_cause(run, torch, message):
    with pytest.raises(InputError, match=message):
        run(torch)
