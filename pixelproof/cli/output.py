"""What every command prints: its result on standard output, and all else on standard error."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any

import click

Progress = Callable[[int, int], None]  # (done, total)


@dataclass(frozen=True)
class Result:
    data: object  # printed with --json
    text: str  # printed without it
    exit_code: int = 0  # 1: a check ran and failed. 2: bad input.


def prints_result(function: Callable[..., Result]) -> Callable[..., None]:
    """Gives a command `--json`, and prints the Result that it returns."""

    @click.option("--json", "as_json", is_flag=True, help="Print one JSON value on standard output.")
    @wraps(function)
    def command(*, as_json: bool, **options: Any) -> None:
        result = function(**options)
        click.echo(json.dumps(result.data, allow_nan=False) if as_json else result.text)
        if result.exit_code:
            sys.exit(result.exit_code)

    return command


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A `progress(done, total)` callback that draws a bar where standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from tqdm import tqdm  # slow to import

    with tqdm(desc=label, file=sys.stderr, leave=False) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield progress
