"""The agents' part of the admin's first page."""

from collections.abc import Iterator

from django.db.models import Count
from django.urls import reverse

from pixelproof.apps.campaigns.models import LIMITS, STOP_REASONS, Episode, Loop
from pixelproof.apps.console.dashboard import Action, Activity, Advice, Figure, Part, Urgency
from pixelproof.apps.console.hooks import adds_to

_MOST_NAMED = 5


@adds_to("campaigns")
def campaigns() -> Iterator[Part]:
    episodes = reverse("admin:campaigns_episode_changelist")
    counts = Episode.objects.aggregate(all=Count("pk"), accepted=Count("version"))
    yield Figure(counts["all"], "episodes", episodes)
    yield Figure(counts["accepted"], "worlds accepted", f"{episodes}?result__exact=accepted", "good")
    yield Action("Start a campaign", reverse("campaign-start"))
    if counts["all"]:
        yield Action("Compare campaigns", reverse("campaigns-compared"))
    unfinished = Loop.objects.exclude(stop_reason__in=[*LIMITS, "imported", "requested"])
    for loop in unfinished.select_related("campaign", "job").order_by("-pk")[:_MOST_NAMED]:
        page = loop.campaign.get_absolute_url()
        if not loop.active:
            text = f"The campaign {loop} is {loop.state}. {STOP_REASONS.get(loop.stop_reason, '')}"
            yield Advice(text.strip(), Action("Open it", page), Urgency.WAITING)
        elif not loop.job:  # jobs are listed already
            yield Activity(f"The campaign {loop}", page, note="in the foreground")
