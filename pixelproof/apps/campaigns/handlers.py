"""The jobs that run an episode, and that open a study on campaigns."""

from typing import Any

from pixelproof.apps.campaigns.models import Loop
from pixelproof.apps.campaigns.services import running, studies
from pixelproof.apps.campaigns.services.status import describe
from pixelproof.apps.jobs.registry import Outcome, Progress, handler
from review.models import Study


@handler(running.EPISODE)
def episode(*, progress: Progress, campaign: int, ticket: int) -> Outcome:
    """A rejected world is no failure of the job."""
    if ran := running.run_job(campaign=campaign, ticket=ticket, progress=progress):
        return Outcome(describe(ran), ran.get_absolute_url(), {"episode": ran.pk})
    loop = Loop.objects.get(pk=campaign)
    return Outcome(f"No episode was run. {loop.explanation}".strip(), loop.campaign.get_absolute_url())


@handler(studies.STUDY)
def open_study(*, progress: Progress, **options: Any) -> Outcome:
    order = studies.StudyOrder(**options)
    study = Study.objects.filter(slug=order.slug, dataset__name=order.slug).first()  # from before a crash
    opened = studies.Opened(study, []) if study else studies.open_study(order=order, progress=progress)
    data = {"study": opened.study.slug, "items": opened.study.item_count}
    return Outcome(str(opened), opened.study.get_absolute_url(), data)
