"""Many simulated reviewers at once against the real server, while its worker replays worlds.

It runs on DATABASE_URL and REDIS_URL where they are set (200 reviewers; the database must be empty), and otherwise
on SQLite (20). Each reviewer gives a review every 3 to 5 s until the study is done. Exits 1 if a target is missed.
"""

import random
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from http.client import HTTPException

import click

from benchmarks.serving import Browser, Server, report, serve

P95_MS = 150
PACE = (3, 5)


@dataclass
class Shift:
    """One reviewer's work."""

    steps: list[float] = field(default_factory=list)  # seconds
    acknowledged: int = 0
    error: str = ""

    def step(self, request: Callable[[], None]) -> None:
        start = time.perf_counter()
        request()
        self.steps.append(time.perf_counter() - start)


def work(port: int, number: int, link: str) -> Shift:
    rng, browser, shift = random.Random(number), Browser(port), Shift()
    time.sleep(rng.uniform(0, PACE[1]))
    try:
        shift.step(partial(browser.start, link))
        while browser.assignment:
            began, pace = time.monotonic(), rng.uniform(*PACE)
            browser.load_ahead()
            for share, request in ((0.7, browser.answer), (1, browser.give_verdict)):
                time.sleep(max(0, began + share * pace - time.monotonic()))
                shift.step(request)
            shift.acknowledged += 1
    except (click.ClickException, HTTPException, OSError) as error:
        shift.error = repr(error)
    return shift


def measure(server: Server, reviewers: int | None, each: int) -> bool:
    from django.db import connection  # noqa: PLC0415 - these need Django started

    from benchmarks import simulated_study as simulated  # noqa: PLC0415

    reviewers = reviewers or (200 if connection.vendor == "postgresql" else 20)
    study = simulated.make_study("load", reviewers * each // 2, reviewers=reviewers)
    with simulated.replaying() as scenes_done, ThreadPoolExecutor(reviewers) as threads:
        start = time.monotonic()
        shifts = list(threads.map(partial(work, server.port), range(reviewers), simulated.links(study)))
        seconds, replayed = time.monotonic() - start, scenes_done()

    steps = [1000 * step for shift in shifts for step in shift.steps]
    errors = [shift.error for shift in shifts if shift.error]
    reviews = simulated.reviews(study)
    people = Counter(item for item, _ in set(reviews))
    amiss = sum(people[item] != study.reviews_per_item for item in study.items.values_list("pk", flat=True))
    acknowledged = sum(shift.acknowledged for shift in shifts)
    click.echo(f"{reviewers} reviewers on {connection.vendor}: {acknowledged:,} reviews in {seconds:.0f} s")
    click.echo(f"A step: median {statistics.median(steps):.0f} ms, longest {max(steps):.0f} ms")
    click.echo(f"Scenes replayed meanwhile: {replayed:,}")
    for error in errors[:5]:
        click.echo(error)
    return all(
        [
            report("Errors", len(errors), 0, ""),
            report("Instances without exactly their number of different people", amiss, 0, ""),
            report("Reviews lost or doubled", abs(acknowledged - len(reviews)), 0, ""),
            report("Replays that did not run throughout", not replayed, 0, ""),
            report("A step's 95th percentile", statistics.quantiles(steps, n=20)[-1], P95_MS, "ms"),
        ]
    )


@click.command(help=__doc__)
@click.option("--reviewers", type=click.IntRange(2, 500))
@click.option(
    "--each", default=20, show_default=True, type=click.IntRange(1, 200), help="Reviews a reviewer."
)
def main(reviewers: int | None, each: int) -> None:
    with serve() as server:
        met = measure(server, reviewers, each)
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
