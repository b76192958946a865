"""The CPU time of ranking a large dataset's suspects, and of a round of each kind of hunt, by the dataset's size.

The instances, the models' answers and the reviews are simulated. Exits 1 if a target is missed.
"""

import os
import random
import sys
import tempfile
import time
from collections.abc import Callable
from statistics import median
from typing import Any

import click

from benchmarks.scale.inserting import insert
from benchmarks.serving import report
from pixelproof.cli.database import open_database
from review.study_params import NewStudy

RANKING_SECONDS, GROWTH = 10, 1.5
SMALL, MODELS, TASKS, BUDGET, ROUNDS = 5000, 10, 50, 400, 12
OPTIONS = ["north", "east", "south", "west"]


def fill(size: int) -> Any:
    from pixelproof.apps.catalog.models import Dataset  # noqa: PLC0415 - needs Django started
    from pixelproof.apps.evaluations.models import Evaluator, Response  # noqa: PLC0415

    rng, dataset = random.Random(0), Dataset.objects.create(name=f"simulated-{size}")
    rows = (
        {
            "key": str(number),
            "content_hash": f"{number:032}",
            "question": f"Which way does road {number} leave the town, as seen from the bridge over the river?",
            "task": f"task-{number % TASKS}",
            "answer": rng.choice(OPTIONS),
        }
        for number in range(size)
    )
    insert(dataset.instances.model, rows, dataset_id=dataset.pk, options=OPTIONS, answer_kind="choice")
    keys = dict(dataset.instances.values_list("pk", "answer"))
    truths = {pk: rng.choice(OPTIONS) if rng.random() < 0.05 else key for pk, key in keys.items()}
    for number in range(MODELS):
        model = Evaluator.objects.get_or_create(name=f"simulated-{number}", model="simulated")[0]
        given = {pk: truth if rng.random() < 0.7 else rng.choice(OPTIONS) for pk, truth in truths.items()}
        responses = (
            {"instance_id": pk, "answer": each, "correct": each == keys[pk]} for pk, each in given.items()
        )
        insert(Response, responses, evaluator_id=model.pk, status="scored", reply="It leaves that way. " * 10)
    return dataset


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def round_seconds(dataset: Any, hunt: str) -> float:
    from review.services import claiming, reviewing, studies  # noqa: PLC0415
    from review.targeting import rounds  # noqa: PLC0415

    slug = f"{dataset.name}-{hunt}"
    study = studies.create_study(
        NewStudy(slug=slug, dataset=dataset.name, reviewers=("A",), budget=BUDGET, hunt=hunt, reveal_batch=1)
    )
    reviewer, times = study.reviewers.get(), []
    for _ in range(ROUNDS):
        while study.items.filter(open_slots__gt=0).exists() and (
            asked := claiming.next_assignment(reviewer=reviewer)
        ):
            reviewing.lock_answer(reviewer=reviewer, key=asked.key, answer=asked.item.instance.answer)
            reviewing.give_verdict(reviewer=reviewer, key=asked.key, flags=[])
        times.append(cpu_seconds(lambda: rounds.top_up(study=study)))
    return median(times)


def measure(size: int) -> bool:
    from review.suspects.listing import Filters, Suspects  # noqa: PLC0415

    small = fill(SMALL)
    before = {hunt: round_seconds(small, hunt) for hunt in ("instances", "worlds")}
    large = fill(size)
    seconds = cpu_seconds(lambda: Suspects(large).listed(Filters()))
    met = [
        report(f"Ranking {size:,} instances by {MODELS} models, with reasons", seconds, RANKING_SECONDS, "s")
    ]
    for hunt, base in before.items():
        now = round_seconds(large, hunt)
        label = f"A round for {hunt}: {1000 * now:.0f} ms, against {SMALL:,} instances"
        met.append(report(label, now / base, GROWTH, "x"))
    return all(met)


@click.command(help=__doc__)
@click.option("--size", default=100_000, show_default=True, type=click.IntRange(SMALL + 1))
def main(size: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["PIXELPROOF_HOME"] = home
        open_database()
        sys.exit(not measure(size))


if __name__ == "__main__":
    main()
