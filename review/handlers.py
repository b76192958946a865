"""The jobs of studies."""

from pixelproof.apps.catalog.models import WorldVersion
from pixelproof.apps.jobs.registry import Outcome, Progress, handler
from review.models import Study
from review.services import fresh


@handler(fresh.KIND)
def draw(*, progress: Progress, study: int, version: int, seed: int) -> Outcome:
    found = Study.objects.get(pk=study)
    added = fresh.draw(
        study=found, version=WorldVersion.objects.get(pk=version), seed=seed, progress=progress
    )
    return Outcome(f"{added} fresh instances are ready for the study.", link=found.get_absolute_url())
