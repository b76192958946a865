"""The jobs that run an episode, and that open a study on campaigns."""

from pixelproof.apps.campaigns.models import Loop
from pixelproof.apps.campaigns.params import CampaignStudy, RunEpisode
from pixelproof.apps.campaigns.services import running, studies
from pixelproof.apps.campaigns.services.status import describe
from pixelproof.apps.jobs.registry import Outcome, Run, handles
from review.models import Study


@handles(RunEpisode)
def episode(params: RunEpisode, run: Run) -> Outcome:
    """A rejected world is no failure of the job."""
    if ran := running.run_job(campaign=params.campaign, ticket=params.ticket, progress=run.progress):
        return Outcome(describe(ran), ran.get_absolute_url(), {"episode": ran.pk})
    loop = Loop.objects.get(pk=params.campaign)
    return Outcome(f"No episode was run. {loop.explanation}".strip(), loop.campaign.get_absolute_url())


@handles(CampaignStudy, check=studies.check_study)
def open_study(params: CampaignStudy, run: Run) -> Outcome:
    study = Study.objects.filter(slug=params.slug, dataset__name=params.slug).first()  # from before a crash
    opened = studies.Opened(study, []) if study else studies.open_study(params, progress=run.progress)
    data = {"study": opened.study.slug, "items": opened.study.item_count}
    return Outcome(str(opened), opened.study.get_absolute_url(), data)
