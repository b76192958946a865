"""What every command prints: its result on standard output, and all else on standard error."""

import json
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any

import click

Progress = Callable[[int, int], None]  # (done, total)
_QUIET_SECONDS, _REDRAW_SECONDS = 0.5, 0.2
_CLEAR = "\r\x1b[K"


@dataclass(frozen=True)
class Result:
    data: object  # printed with --json
    text: str  # printed without it
    exit_code: int = 0  # 1: a check ran and failed. 2: bad input.


def prints_result(function: Callable[..., Result]) -> Callable[..., None]:
    """Gives a command `--json` and a sign of progress, and prints the Result that it returns."""

    @click.option("--json", "as_json", is_flag=True, help="Print one JSON value on standard output.")
    @wraps(function)
    def command(*, as_json: bool, **options: Any) -> None:
        with progress_bar("Working"):
            result = function(**options)
        click.echo(json.dumps(result.data, allow_nan=False) if as_json else result.text)
        if result.exit_code:
            sys.exit(result.exit_code)

    return command


@dataclass
class _Step:
    label: str
    started: float
    done: int = 0
    total: int = 0

    def progress(self, done: int, total: int) -> None:
        self.done, self.total = done, total


_steps: list[_Step] = []  # those under way, the innermost last


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Names a step of a command. On a terminal, one line shows the innermost step: its bar, or else its time."""
    _steps.append(step := _Step(label, time.monotonic()))
    finished = threading.Event()
    drawer = threading.Thread(target=_draw, args=[finished], daemon=True)
    if is_drawn := len(_steps) == 1 and sys.stderr.isatty():
        drawer.start()
    try:
        yield step.progress
    finally:
        finished.set()
        if is_drawn:
            drawer.join()
        _steps.pop()


def _draw(finished: threading.Event) -> None:
    if finished.wait(_QUIET_SECONDS):
        return
    from tqdm import tqdm  # slow to import

    while not finished.wait(_REDRAW_SECONDS):
        step, width = _steps[-1], shutil.get_terminal_size().columns - 1
        if not step.label:
            continue
        seconds = time.monotonic() - step.started
        if step.total:
            line = tqdm.format_meter(step.done, step.total, seconds, ncols=width, prefix=step.label, unit="")
        else:
            line = f"{step.label}: {tqdm.format_interval(seconds)}"[:width]
        # The cursor goes back to the start, so that a message takes the line's place.
        print(f"{_CLEAR}{line}\r", end="", file=sys.stderr, flush=True)
    print(_CLEAR, end="", file=sys.stderr, flush=True)


def say(message: str) -> None:
    """Prints a message on standard error, in place of the line of progress."""
    click.echo(f"{_CLEAR * sys.stderr.isatty()}{message}", err=True)


@contextmanager
def asking() -> Iterator[None]:
    """Draws no progress while a person reads a question and types."""
    with progress_bar(""):
        click.echo(_CLEAR * sys.stderr.isatty(), nl=False, err=True)
        yield
