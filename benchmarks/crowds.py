"""Whether an exact crowd finishes, what a capped claim costs, and how long commands hold reviewers on SQLite.

The reviewers and their ratings are simulated. Exits 1 if a target is missed.
"""

import os
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from benchmarks.serving import report
from pixelproof.cli.database import open_database
from review.study_params import NewStudy

GROWTH, HOLD_SECONDS = 1.25, 2


def make_dataset(name: str, size: int) -> Any:
    from pixelproof.apps.catalog.models import Dataset, Instance  # noqa: PLC0415 - needs Django started

    dataset = Dataset.objects.create(name=name)
    same = {
        "dataset": dataset,
        "options": ["yes", "no"],
        "answer": "yes",
        "answer_kind": "choice",
        "task": "t",
    }
    Instance.objects.bulk_create(Instance(key=str(at), question=f"Is it {at}?", **same) for at in range(size))
    return dataset


def review(reviewer: Any) -> float | None:
    """One whole review. Gives the CPU seconds of its claim, or None if there was nothing to review."""
    from review.services import claiming, reviewing  # noqa: PLC0415

    before = time.process_time()
    if not (assignment := claiming.next_assignment(reviewer=reviewer)):
        return None
    spent = time.process_time() - before
    reviewing.lock_answer(reviewer=reviewer, key=assignment.key, answer="yes")
    reviewing.give_verdict(reviewer=reviewer, key=assignment.key, flags=[])
    return spent


def short_runs(runs: int) -> int:
    """Six people with a cap of 4 review 12 instances twice, taking turns in a random order."""
    from review.services.studies import create_study  # noqa: PLC0415

    dataset, short = make_dataset("exact", 12), 0
    for run in range(runs):
        study = create_study(
            NewStudy(
                slug=f"exact-{run}", dataset=dataset.name, reviewers=tuple("ABCDEF"), max_items_per_reviewer=4
            )
        )
        turns = list(study.reviewers.all()) * 4
        random.Random(run).shuffle(turns)
        short += None in [review(reviewer) for reviewer in turns]
    return short


def claim_growth(dataset: Any, reviews: int) -> tuple[float, float]:
    """The median milliseconds of a claim in a new study and in one with so many reviews, measured by turns."""
    from django.db import transaction  # noqa: PLC0415

    from review.services.studies import create_study  # noqa: PLC0415

    new, old = (
        list(
            create_study(
                NewStudy(
                    slug=slug, dataset=dataset.name, reviewers=tuple("AB"), max_items_per_reviewer=reviews
                )
            ).reviewers.all()
        )
        for slug in ("new", "old")
    )
    for turn in range(0, reviews, 100):
        with transaction.atomic():  # fewer waits for the disk
            for _ in range(100):
                review(old[turn // 100 % 2])
    spent = [[review(people[turn % 2]) or 0 for people in (new, old)] for turn in range(300)]
    first, last = (1000 * statistics.median(each) for each in zip(*spent, strict=True))
    return first, last


def longest_wait(home: str, *words: str) -> float:
    """Runs a command, while another connection asks for the write lock again and again, as a reviewer's would."""
    longest, command = 0.0, [sys.executable, "-m", "pixelproof", *words]
    with (
        closing(sqlite3.connect(Path(home) / "pixelproof.sqlite3", timeout=600)) as other,
        subprocess.Popen(command, stdout=subprocess.DEVNULL) as process,
    ):
        while process.poll() is None:
            start = time.perf_counter()
            other.execute("BEGIN IMMEDIATE")
            other.rollback()
            longest = max(longest, time.perf_counter() - start)
            time.sleep(0.02)
    if process.returncode:
        raise click.ClickException(f"{' '.join(words)} failed.")
    return longest


@click.command(help=__doc__)
@click.option("--size", default=80_000, show_default=True, help="Instances, and also ratings.")
@click.option("--reviews", default=20_000, show_default=True, type=click.IntRange(400))
@click.option("--runs", default=100, show_default=True)
def main(size: int, reviews: int, runs: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["PIXELPROOF_HOME"] = home
        open_database()
        met = [report(f"Exact crowds that ended short, of {runs}", short_runs(runs), 0, "")]
        first, last = claim_growth(make_dataset("large", size), reviews)
        met.append(
            report(
                f"A capped claim after {reviews:,} reviews, against {first:.2f} ms", last / first, GROWTH, "x"
            )
        )
        ratings = Path(home) / "ratings.csv"
        rows = (f"{at // 2},{'XY'[at % 2]},valid,yes\n" for at in range(size))
        ratings.write_text("item,reviewer,label,answer\n" + "".join(rows))
        for words in (
            ("create", "large", "--dataset", "large", "--reviewers", "A,B"),
            ("import-ratings", "large", str(ratings)),
            ("reviewer", "large", "exclude", "X", "--yes"),
            ("status", "large", "closed"),
        ):
            wait = longest_wait(home, "study", *words)
            met.append(
                report(f"Longest wait during study {words[0]}, {size:,} rows", wait, HOLD_SECONDS, "s")
            )
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
