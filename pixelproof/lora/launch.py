"""Runs training in processes of its own, so that it can be stopped at once and gives its memory back."""

import importlib.util
import json
import logging
import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import IO, Any

from pixelproof.errors import InputError
from pixelproof.lora.task import Task

_POLL_SECONDS = 0.2
logger = logging.getLogger(__name__)


def require_extra() -> None:
    needed = ("torch", "transformers", "peft", "accelerate")
    if missing := [name for name in needed if not importlib.util.find_spec(name)]:
        raise InputError(
            f"Training needs the extra `train`, and {missing[0]} is not installed. "
            "Run `pip install '.[train]'` in PixelProof's folder."
        )


def launch(task: Task, *, on_event: Callable[[dict[str, Any]], None], tick: Callable[[], None]) -> None:
    """Returns when `task.adapter` is written. Either callback may raise, which ends the processes."""
    task.save()
    task.events.touch()
    log, errors = task.folder / "log.txt", []
    with log.open("wb") as output, task.events.open("rb") as events:
        child = subprocess.Popen(
            [sys.executable, "-m", "pixelproof.lora", str(task.folder)],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            env=os.environ | {"PYTHONSAFEPATH": "1"},  # nothing is imported from where the user stands
            process_group=0,  # Ctrl-C reaches us alone
        )
        with child:  # leaving closes its input, on which every training process ends
            running = True
            while running:
                time.sleep(_POLL_SECONDS)
                running = child.poll() is None
                while event := _next(events):
                    if event["kind"] == "error":
                        errors.append(event["message"])
                    else:
                        on_event(event)
                tick()
    if child.returncode == 0:
        return
    if child.returncode != 2:
        logger.error("The end of the training log:\n%s", log.read_text(errors="replace")[-5000:])
    killed = " The system may have ended it for want of memory." if child.returncode == -9 else ""
    raise InputError(errors[0] if errors else f"Training ended with the status {child.returncode}.{killed}")


def _next(events: IO[bytes]) -> dict[str, Any] | None:
    if (line := events.readline()).endswith(b"\n"):
        return dict(json.loads(line))
    events.seek(-len(line), os.SEEK_CUR)  # it is still being written
    return None
