"""The jobs of studies."""

from django.urls import reverse

from pixelproof.apps.catalog.models import Dataset, WorldVersion
from pixelproof.apps.jobs.registry import Outcome, Progress, handler
from review.audit import ranking
from review.models import Study
from review.targeting import fresh, round_jobs, rounds


@handler(fresh.KIND)
def draw(*, progress: Progress, study: int, version: int, seed: int) -> Outcome:
    found = Study.objects.get(pk=study)
    added = fresh.draw(
        study=found, version=WorldVersion.objects.get(pk=version), seed=seed, progress=progress
    )
    return Outcome(f"{added} fresh instances are ready for the study.", link=found.get_absolute_url())


@handler(round_jobs.KIND)
def plan_round(*, progress: Progress, study: int, marks: list[int]) -> Outcome:
    found = Study.objects.get(pk=study)
    rounds.add_round(study=found)
    return Outcome(f"The study has {found.item_count:,} instances.", link=found.get_absolute_url())


@handler(rounds.SHORTLIST_KIND)
def renew_shortlist(*, progress: Progress, study: int) -> Outcome:
    found = Study.objects.get(pk=study)
    rounds.make_shortlist(study=found)
    return Outcome("The study's next rounds allow for the new answers.", link=found.get_absolute_url())


@handler(ranking.KIND)
def audit(*, progress: Progress, dataset: int) -> Outcome:
    """Its summary holds no result, as reading one is a look that the study's log must have."""
    made = ranking.rank(dataset=Dataset.objects.get(pk=dataset))
    return Outcome(
        f"Audited {len(made.worlds):,} worlds.", link=reverse("review:dataset-audit", args=[dataset])
    )
