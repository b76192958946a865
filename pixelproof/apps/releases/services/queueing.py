"""Queues the releases that the admin and the API ask for."""

from dataclasses import asdict

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.queue import enqueue
from pixelproof.apps.releases.services.releasing import check_releasable
from pixelproof.formats.release.facts import Edition

RELEASE = "release"


def queue_release(*, dataset: Dataset, edition: Edition, actor: str) -> Job:
    check_releasable(dataset)
    params = {"dataset": dataset.name, "edition": asdict(edition), "actor": actor}
    return enqueue(kind=RELEASE, label=f"Release {dataset.name} {edition.version}", params=params)
