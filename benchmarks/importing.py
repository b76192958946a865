"""Imports rows with small, distinct images, at a quarter of the size and at the whole.

Exits 1 unless the whole takes under 60 s per 80,000 rows and under 300 MB, with time linear in the rows.
"""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from PIL import Image

SECONDS_PER_ROW = 60 / 80_000
MEGABYTES = 300
LINEAR = 1.25  # the most that a row may cost at the whole size, against a quarter of it


@dataclass(frozen=True)
class Run:
    rows: int
    seconds: float
    cpu_seconds: float
    megabytes: float
    lock_seconds: float  # the longest that another writer had to wait


def make_images(folder: Path, count: int) -> None:
    (folder / "images").mkdir()
    for number in range(count):
        image = Image.new("RGB", (64, 64), "white")
        image.paste(tuple(number.to_bytes(3)), (8, 8, 24 + number % 32, 40))
        image.save(folder / "images" / f"{number}.png")


def make_table(path: Path, count: int) -> None:
    with path.open("w") as file:
        for number in range(count):
            row = {
                "image": f"images/{number}.png",
                "question": "Is the rectangle wider than it is tall?",
                "options": ["yes", "no"],
                "answer": "yes" if number % 32 > 16 else "no",
                "task": f"task-{number % 20}",
                "caption": f"A rectangle {16 + number % 32} pixels wide.",
            }
            file.write(json.dumps(row) + "\n")


def measure(folder: Path, rows: int) -> Run:
    make_table(table := folder / "rows.jsonl", rows)
    run, report = measure_import(table, folder / f"home-{rows}", rows)
    if report["imported"] != rows:
        raise click.ClickException("The import lost rows.")
    return run


def measure_import(table: Path, home: Path, rows: int, *options: str) -> tuple[Run, dict[str, Any]]:
    return measure_command(home, rows, "import", str(table), "--name", "benchmark", *options)


def measure_command(home: Path, rows: int, *words: str) -> tuple[Run, dict[str, Any]]:
    """With what the command printed."""
    migrate(home)
    run = measure_module(home, rows, "pixelproof", *words, "--json")
    return run, json.loads((home.parent / "result.json").read_text())


def _environment(home: Path) -> dict[str, str]:
    elsewhere = dict.fromkeys(("DATABASE_URL", "REDIS_URL", "PIXELPROOF_STORE"), "")
    return os.environ | elsewhere | {"PIXELPROOF_HOME": str(home)}


def migrate(home: Path) -> None:
    command = [sys.executable, "-m", "pixelproof", "datasets", "list"]
    subprocess.run(command, env=_environment(home), check=True, capture_output=True)


def measure_module(home: Path, rows: int, *words: str) -> Run:
    """What it prints goes to result.json and said.txt, beside the data folder."""
    folder, command = home.parent, [sys.executable, "-m", *words]
    start, longest_wait = time.monotonic(), 0.0
    with (
        (folder / "result.json").open("w") as output,
        (folder / "said.txt").open("w") as said,
        closing(sqlite3.connect(home / "pixelproof.sqlite3", timeout=600)) as other_writer,
    ):
        child = subprocess.Popen(command, env=_environment(home), stdout=output, stderr=said)
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            asked = time.monotonic()
            other_writer.executescript("BEGIN IMMEDIATE; ROLLBACK")
            longest_wait = max(longest_wait, time.monotonic() - asked)
            time.sleep(0.05)
    seconds, usage = time.monotonic() - start, ended[2]
    if ended[1]:
        raise click.ClickException(f"The command failed. {(folder / 'said.txt').read_text()}")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Run(rows, seconds, usage.ru_utime + usage.ru_stime, megabytes, longest_wait)


@click.command(help=__doc__)
@click.option("--rows", default=80_000, type=click.IntRange(4))
def main(rows: int) -> None:
    with TemporaryDirectory() as folder:
        make_images(Path(folder), rows)
        quarter, whole = (measure(Path(folder), count) for count in (rows // 4, rows))
    click.echo("   rows  seconds  CPU seconds   MB  write lock, seconds")
    for run in (quarter, whole):
        click.echo(
            f"{run.rows:7}  {run.seconds:7.1f}  {run.cpu_seconds:11.1f}  "
            f"{run.megabytes:3.0f}  {run.lock_seconds:.1f}"
        )
    growth = (whole.seconds / whole.rows) / (quarter.seconds / quarter.rows)
    click.echo(f"A row costs {growth:.2f} times as much at the whole size.")
    sys.exit(whole.seconds >= SECONDS_PER_ROW * rows or whole.megabytes >= MEGABYTES or growth > LINEAR)


if __name__ == "__main__":
    main()
