"""The job that freezes a release."""

from typing import Any

from pixelproof.apps.catalog.services.datasets import get_dataset
from pixelproof.apps.jobs.registry import Outcome, Progress, handler
from pixelproof.apps.releases.services.queueing import RELEASE
from pixelproof.apps.releases.services.releasing import freeze
from pixelproof.formats.release.facts import Edition


@handler(RELEASE)
def release(*, progress: Progress, dataset: str, edition: dict[str, Any], actor: str) -> Outcome:
    done = freeze(
        dataset=get_dataset(name=dataset), edition=Edition(**edition), actor=actor, progress=progress
    )
    return Outcome(str(done), done.release.get_absolute_url(), done.as_json())
