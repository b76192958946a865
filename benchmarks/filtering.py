"""The CPU time of the gallery's pages on a large dataset: at first, once its facets are kept, and after a ruling.

Ten models have answered every instance, 2,000 instances have two reviews each, and 2,000 have a ruling. All of that
is simulated. A time is the median of five requests, without the thumbnails. Exits 1 if the target is missed.
"""

# ruff: noqa: PLC0415 - models can be imported only once Django has started

import os
import random
import sys
import tempfile
import uuid
from functools import partial
from statistics import median
from typing import Any

import click

from benchmarks.hunt_speed import OPTIONS, cpu_seconds, fill
from benchmarks.scale.inserting import insert
from benchmarks.serving import report
from pixelproof.cli.database import open_database
from review.gallery.params import RuleOnMany
from review.study_params import NewStudy

PAGE_SECONDS, JUDGED, REPEATS = 0.3, 2000, 5
FILTERS = (
    "",
    "task=task-7&label=north",
    "state=disputed&flag=answer",
    "models=most-disagree&models_answer=east",
    "column=split&value=test",
    "words=bridge+77",
    "sort=suspicion",
    "state=unreviewed&label=north&models=most-disagree&column=split&value=test&words=road&sort=suspicion",
)


def _picture_and_split(dataset: Any) -> None:
    """Each instance gets an image of its own, without a file, and a column."""
    from django.db.models import F

    from pixelproof.apps.catalog.models import StoredImage

    names = ("sha256", "shown_sha256", "pixels_sha256")
    hashes = list(dataset.instances.values_list("content_hash", flat=True))
    insert(StoredImage, (dict.fromkeys(names, each) for each in hashes), width=32, height=32)
    dataset.instances.update(image=F("content_hash"), extra={"split": "train"})
    dataset.instances.filter(key__endswith="0").update(extra={"split": "test"})


def _judge(dataset: Any) -> None:
    from django.utils import timezone

    from review.gallery.ruling import rule_on_many
    from review.models import Assignment
    from review.services.studies import create_study

    rng, now = random.Random(0), timezone.now()
    study = create_study(NewStudy(slug="sample", dataset=dataset.name, reviewers=("A", "B"), sample=JUDGED))
    reviews = []
    for item, recorded in study.items.values_list("pk", "instance__answer"):
        for reviewer in study.reviewers.values_list("pk", flat=True):
            answer = recorded if rng.random() < 0.9 else rng.choice(OPTIONS)
            verdict = dict.fromkeys(("answer_matches", "valid"), answer == recorded)
            place = {"key": uuid.uuid4(), "item_id": item, "reviewer_id": reviewer}
            reviews.append(place | verdict | {"answer": answer, "flag_answer": answer != recorded})
    insert(Assignment, reviews, state="done", revision=1, answered_at=now, submitted_at=now)
    keys = tuple(rng.sample(list(dataset.instances.values_list("key", flat=True)), JUDGED))
    ruling = RuleOnMany(dataset=dataset.name, ids=keys, ruling="corrected", answer="north")
    click.echo(
        f"Relabelling {JUDGED:,} instances: {cpu_seconds(lambda: rule_on_many(ruling, actor='A')):.2f} s"
    )


def measure(size: int) -> bool:
    from django.contrib.auth.models import User
    from django.test import Client

    from review.adjudication.rulings import Adjudicator

    dataset, client = fill(size), Client(headers={"Host": "localhost"})
    _picture_and_split(dataset)
    _judge(dataset)
    client.force_login(User.objects.create_superuser("organiser"))
    unruled = iter(dataset.instances.filter(ruling="")[: 2 * REPEATS])

    def get(path: str) -> None:
        if (status := client.get(path).status_code) != 200:
            raise click.ClickException(f"{path} answered {status}.")

    def after_a_ruling(path: str) -> float:
        Adjudicator("A").rule(
            instance := next(unruled), "corrected", answer=min(set(OPTIONS) - {instance.answer})
        )
        return cpu_seconds(partial(get, path))

    get("/admin/")  # loads the admin
    met, gallery = [], f"/datasets/{dataset.pk}/gallery/?"
    for query in FILTERS:
        first, *later = (cpu_seconds(partial(get, gallery + query)) for _ in range(REPEATS + 1))
        met.append(
            report(f"{query[:36] or 'no filter'} (at first {first:.2f} s)", median(later), PAGE_SECONDS, "s")
        )
    seconds = median(after_a_ruling(gallery + FILTERS[-1]) for _ in range(REPEATS))
    met.append(report("The last of those, straight after a ruling", seconds, PAGE_SECONDS, "s"))
    for name, path in (
        ("An instance, opened in place", f"/instances/{next(unruled).pk}/closer/"),
        ("The dataset's page", dataset.get_absolute_url()),
    ):
        click.echo(f"{name}: {median(cpu_seconds(partial(get, path)) for _ in range(REPEATS)):.3f} s")
    return all(met)


@click.command(help=__doc__)
@click.option("--size", default=100_000, show_default=True, type=click.IntRange(2 * JUDGED))
def main(size: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["PIXELPROOF_HOME"] = home
        open_database()
        sys.exit(not measure(size))


if __name__ == "__main__":
    main()
