"""The jobs of studies."""

from django.urls import reverse

from pixelproof.apps.catalog.models import WorldVersion
from pixelproof.apps.catalog.services.datasets import get_dataset
from pixelproof.apps.jobs.registry import Outcome, Run, handles
from review.audit import ranking
from review.models import Study
from review.params import AuditLabels, DrawFresh, PlanRound, RenewShortlist
from review.targeting import fresh, rounds


@handles(DrawFresh)
def draw(params: DrawFresh, run: Run) -> Outcome:
    study, version = Study.objects.get(pk=params.study), WorldVersion.objects.get(pk=params.version)
    added = fresh.draw(study=study, version=version, seed=params.seed, progress=run.progress)
    return Outcome(f"{added} fresh instances are ready for the study.", study.get_absolute_url())


@handles(PlanRound)
def plan_round(params: PlanRound, run: Run) -> Outcome:
    rounds.add_round(study=(study := Study.objects.get(pk=params.study)))
    return Outcome(f"The study has {study.item_count:,} instances.", study.get_absolute_url())


@handles(RenewShortlist)
def renew_shortlist(params: RenewShortlist, run: Run) -> Outcome:
    rounds.make_shortlist(study=(study := Study.objects.get(pk=params.study)))
    return Outcome("The study's next rounds allow for the new answers.", study.get_absolute_url())


@handles(AuditLabels)
def audit(params: AuditLabels, run: Run) -> Outcome:
    """Its summary holds no result, as reading one is a look that the study's log must have."""
    made = ranking.rank(dataset=(dataset := get_dataset(name=params.dataset)))
    return Outcome(
        f"Audited {len(made.worlds):,} {dataset.task_noun}s.",
        reverse("review:dataset-audit", args=[dataset.pk]),
    )
