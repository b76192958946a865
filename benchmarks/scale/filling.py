"""Fills an empty database. All is in proportion to the worlds: twelve instances and 0.7 reviews for each."""

import random

from django.db import connection, transaction

from benchmarks.scale.episodes import store_episodes
from benchmarks.scale.instances import store_dataset, store_responses
from benchmarks.scale.studies import store_study
from benchmarks.scale.training import store_transfer
from benchmarks.scale.worlds import sketch_tasks, sketch_worlds, store_worlds
from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services.scored_instances import FIVE
from pixelproof.apps.releases.models import Release
from pixelproof.apps.restyling.models import Edit

REVIEWED, SMALL, LARGE = "all-worlds", "small-benchmark", "large-benchmark"
STUDY, PILOT = "main", "pilot"
_TASKS = 10


@transaction.atomic
def fill(size: int) -> None:
    """Two datasets span every world, which is the hardest case for their reports."""
    rng = random.Random(0)
    worlds, tasks = sketch_worlds(size, rng), sketch_tasks(_TASKS, rng)
    store_worlds(worlds, rng)
    _, fixed = store_dataset(Dataset.FIXED, worlds, FIVE, rng)
    reviewed, drawn = store_dataset(REVIEWED, worlds, 5, rng)
    small, imported = store_dataset(SMALL, tasks, size * 2 // 5 // _TASKS, rng)
    store_dataset(LARGE, tasks, size * 8 // 5 // _TASKS, rng)
    for number in (1, 2, 3):
        model = Evaluator.objects.create(name=f"simulated-{number}", model="simulated", tier="frontier")
        store_responses(model, fixed + imported, rng)
    store_episodes(worlds, rng)
    _analyse()
    store_study(STUDY, reviewed, drawn, size * 8 // 25, rng)
    store_study(PILOT, small, imported, max(4, size * 8 // 250), rng)
    store_transfer(reviewed, small, repeats=min(3, size // 25), rng=rng)
    counts = {"instances": len(imported), "excluded": 0, "corrected": 0}
    Release.objects.bulk_create(
        Release(dataset=small, version=f"1.{at}", sha256=f"{at:064}", **counts) for at in range(size // 25)
    )
    Edit.objects.bulk_create(
        Edit(request=f"{at:064}", model="simulated", status="done") for at in range(size // 5)
    )
    _analyse()


def _analyse() -> None:
    """PostgreSQL's autovacuum cannot see rows that are not committed, and plans would take the tables for empty."""
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")
