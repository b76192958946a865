"""Times every main job at two sizes, each in a process of its own, on SQLite.

FILES are JSON Lines with question and answer (or POPE's text and label), and perhaps options and a model's reply.
The questions are repeated and numbered to reach the size, over generated photographs of 640 px. Three models give a
question's replies in turn, or its key if it has none. Two simulated reviewers judge every row.

The API is timed with its upload, its queued job and its download, all in one process. The admin is timed only where
it does not make the API's call. Growth is the larger size's cost against the smaller's, each less the cost of
starting. A reviewer's wait is the longest that another writer waited. Exits 1 if a job grows faster than its rows,
makes a query for every ten rows or more often, or keeps a reviewer waiting for over 2 s. It needs 16 GB of disk.
"""

import json
import os
import random
import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

import click

from benchmarks.counted import METHODS, SIMULATE, START
from benchmarks.importing import LINEAR, Run, measure_module, migrate
from benchmarks.photographs import make_photographs
from benchmarks.updating import LOCK_SECONDS

Row = dict[str, Any]
MODELS = ("first", "second", "third")
QUERIES_PER_ROW = 0.1
# A smaller cost than these is lost in the variation of starting, and counts as this much.
LEAST_SECONDS, LEAST_MEGABYTES = 0.3, 10
_EVERY = 100  # the update rewords one row in this many, and errata rule on one

LOADING = {
    "import": "import {folder}/source --name real --faulty keep",
    "predictions": "predictions import {folder}/replies.jsonl --dataset real "
    + " ".join(f"--answer-column {model}" for model in MODELS),
}
# These two have data folders of their own, as a dataset with a study or a release cannot be deleted.
DELETING = {"delete": "datasets delete real"}
UPLOADING = {
    "import preview, admin": "POST /datasets/import/ file=@{folder}/source.zip",
    "import, API": "POST /api/v1/imports/ file=@{folder}/source.zip name=real faulty=keep",
    "predictions, API": "POST /api/v1/evaluations/import/ file=@{folder}/replies.jsonl dataset=real "
    + " ".join(f"answer_column={model}" for model in MODELS),
    "delete, API": "DELETE /api/v1/datasets/1/",
}
STUDYING = {
    "models' report": "predictions report real",
    "suspects": "suspects real",
    "suspects, API": "GET /api/v1/suspects/?dataset=real",
    "suspects, admin": "GET /datasets/1/suspects/",
    "study": "study create all --dataset real --reviewers A,B",
    "study, API": """POST /api/v1/studies/ '{{"slug": "api", "dataset": "real", "reviewers": ["A", "B"]}}'""",
}
REPORTING = {
    "report": "study report all",
    "report, API": "GET /api/v1/studies/all/report/",
    "report, admin": "GET /studies/all/report/",
    "write-up": "write-up all --out {folder}/out/write-up.zip",
    "write-up, admin": "GET /studies/all/write-up/",
    "gallery, admin": "GET /datasets/1/gallery/",
}
MENDING = {
    "errata": "errata import real {folder}/errata.jsonl",
    "update": "import {folder}/source --name real --faulty keep --update",
    "export": "export real --format jsonl --out {folder}/out/export",
    "export, source": "export real --format source --out {folder}/out/source",
    "export, API": """POST /api/v1/exports/ '{{"dataset": "real", "format": "jsonl"}}'""",
    "release": "release real --version 1.0.0",
    "next release, API": """POST /api/v1/releases/ '{{"dataset": "real", "version": "2.0.0"}}'""",
}


@dataclass(frozen=True)
class Cost:
    run: Run
    queries: int
    start: Run  # of a process that does next to nothing

    @property
    def net_seconds(self) -> float:
        return max(self.run.cpu_seconds - self.start.cpu_seconds, LEAST_SECONDS)

    @property
    def net_megabytes(self) -> float:
        return max(self.run.megabytes - self.start.megabytes, LEAST_MEGABYTES)


def read_questions(files: Iterable[Path]) -> list[Row]:
    """Each once, with all its replies. They are shuffled, so that both sizes get the same mix."""
    questions: dict[str, Row] = {}
    for path in files:
        for number, line in enumerate(path.read_bytes().splitlines(), 1):
            try:
                row = json.loads(line)
                asked = {
                    "question": row.get("question") or row["text"],
                    "options": row.get("options", []),
                    "answer": row["answer"] if "answer" in row else row["label"],
                }
            except (ValueError, KeyError, AttributeError) as error:
                raise click.UsageError(f"Line {number} of {path} has no question and answer.") from error
            known = questions.setdefault(json.dumps(asked), asked | {"replies": []})
            known["replies"] += [row["reply"]] if row.get("reply") else []
    if not questions:
        raise click.UsageError("The files hold no question.")
    return random.Random(0).sample(list(questions.values()), len(questions))


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w") as file:  # streamed, as a child's memory starts from its parent's
        file.writelines(json.dumps(row) + "\n" for row in rows)


def source_rows(questions: list[Row], rows: int, images: int, *, is_edited: bool) -> Iterator[Row]:
    for number in range(rows):
        asked = questions[number % len(questions)]
        edit = " Look closely." if is_edited and number % _EVERY == 1 else ""
        yield {
            "id": number,
            "image": f"{number % images}.jpg",
            "question": f"{number}. {asked['question']}{edit}",
            "options": asked["options"],
            "answer": asked["answer"],
            "task": f"task-{number % 20}",
        }


def reply_rows(questions: list[Row], rows: int) -> Iterator[Row]:
    for number in range(rows):
        asked = questions[number % len(questions)]
        replies = asked["replies"] or [asked["answer"]]
        yield {"id": number} | {model: replies[at % len(replies)] for at, model in enumerate(MODELS)}


def copy_data(home: Path, copy: Path) -> None:
    """Stored files never change, so links will do for them."""
    shutil.copytree(home, copy, ignore=shutil.ignore_patterns("files"))
    shutil.copytree(home / "files", copy / "files", copy_function=os.link)


def measure(folder: Path, questions: list[Row], rows: int, images: int) -> Iterator[tuple[str, Cost]]:
    home, table = folder / "home", folder / "source" / "rows.jsonl"

    def do(step: str, data: Path = home) -> tuple[Run, int]:
        words = shlex.split(step.format(folder=shlex.quote(str(folder))))
        run = measure_module(data, rows, "benchmarks.counted", *words)
        return run, int((folder / "said.txt").read_text().split()[-1])

    def costs(steps: dict[str, str], data: Path = home) -> Iterator[tuple[str, Cost]]:
        for name, step in steps.items():
            yield name, Cost(*do(step, data), request_start if step.startswith(METHODS) else command_start)

    with ProcessPoolExecutor(1) as apart:  # which keeps this process small
        apart.submit(make_photographs, table.parent, images).result()
    write_rows(table, source_rows(questions, rows, images, is_edited=False))
    write_rows(folder / "replies.jsonl", reply_rows(questions, rows))
    write_rows(folder / "errata.jsonl", ({"id": n, "ruling": "invalid"} for n in range(0, rows, _EVERY)))
    with ZipFile(folder / "source.zip", "w") as archive:
        for path in table.parent.iterdir():
            archive.write(path, path.name)
    (folder / "out").mkdir()
    migrate(home)
    do("organiser admin")
    # The best of three, since a slow start would make the smaller size look cheaper than it is.
    command_start, request_start = (
        min((do(step)[0] for _ in range(3)), key=lambda run: run.cpu_seconds)
        for step in (START, "GET /api/v1/datasets/")
    )

    shutil.copytree(home, empty := folder / "empty")
    yield from costs(LOADING)
    copy_data(home, copy := folder / "copy")
    yield from costs(DELETING, copy)
    yield from costs(UPLOADING, empty)
    yield from costs(STUDYING)
    do(f"{SIMULATE} all")
    yield from costs(REPORTING)
    write_rows(table, source_rows(questions, rows, images, is_edited=True))
    yield from costs(MENDING)


def report(name: str, small: Cost, large: Cost) -> bool:
    """Prints a job's line, and says whether it meets the targets."""
    cpu, memory = large.net_seconds / small.net_seconds, large.net_megabytes / small.net_megabytes
    linear = LINEAR * large.run.rows / small.run.rows
    misses = {
        "TIME": cpu > linear,
        "MEMORY": memory > linear,
        "QUERIES": large.queries - small.queries >= QUERIES_PER_ROW * (large.run.rows - small.run.rows),
        "WAIT": max(small.run.lock_seconds, large.run.lock_seconds) > LOCK_SECONDS,
    }
    sizes = "".join(
        f"{each.run.seconds:7.1f}{each.run.cpu_seconds:7.1f}{each.run.megabytes:6.0f}"
        f"{each.queries:8}{each.run.lock_seconds:6.1f} |"
        for each in (small, large)
    )
    missed = " ".join(target for target, is_missed in misses.items() if is_missed)
    click.echo(f"{name:22}{sizes}{cpu:6.1f}{memory:6.1f}  {missed}".rstrip())
    return not missed


@click.command(help=__doc__)
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--rows", default=30_000, type=click.IntRange(300), help="The smaller size is a tenth of it.")
@click.option("--per-image", default=10, type=click.IntRange(1, 30), help="How many rows share a photograph.")
def main(files: tuple[Path, ...], rows: int, per_image: int) -> None:
    questions, sizes = read_questions(files), (rows // 10, rows)
    click.echo(f"{'':22}{''.join(f'{size:>29,} rows |' for size in sizes)}      growth")
    click.echo(f"{'':22}{'      s  CPU s    MB queries  wait |' * 2}   CPU    MB")
    with TemporaryDirectory() as one, TemporaryDirectory() as other:
        # The sizes take turns, so that a change in the machine's speed falls on both.
        both = (
            measure(Path(folder), questions, size, size // per_image)
            for folder, size in zip((one, other), sizes, strict=True)
        )
        met = [report(name, small, large) for (name, small), (_, large) in zip(*both, strict=True)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
