"""Follows a running campaign and its episodes, and stops and resumes it."""

from collections.abc import Mapping
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from pixelproof.apps.campaigns.models import Episode, Loop
from pixelproof.apps.campaigns.services import history, running
from pixelproof.apps.campaigns.services.status import Status
from pixelproof.apps.catalog.models import Example
from pixelproof.apps.console.access import organiser_page
from pixelproof.apps.console.guard import Guard
from pixelproof.apps.jobs.queue import waiting_note
from pixelproof.errors import InputError

_EPISODES_SHOWN = 25
_STEPS_AT_ONCE = 300
_STRIP_WIDTH = 1000


def campaign_context(loop: Loop) -> dict[str, Any]:
    status = Status(loop)
    latest = status.episodes[: -_EPISODES_SHOWN - 1 : -1]
    examples = Example.objects.filter(version__in=[each.version_id for each in latest], position=0)
    covers = dict(examples.values_list("version", "image"))
    done = sum(episode.stage == Episode.Stage.DONE for episode in status.episodes)
    return {
        "loop": loop,
        "status": status,
        "guard": _guard({}, loop),
        "strip": _strip(status),
        "latest": [(each, covers.get(each.version_id or 0), history.measured(each)) for each in latest],
        "waiting": waiting_note(loop.job) if loop.job else "",
        "mark": f"{loop.state}-{done}",  # once this changes, the rest of the page is out of date too
    }


def transcript_context(episode: Episode, *, after: int = 0) -> dict[str, Any]:
    steps = list(episode.steps.filter(pk__gt=after)[:_STEPS_AT_ONCE])
    return {
        "episode": episode,
        "steps": steps,
        "after": steps[-1].pk if steps else after,
        "more": len(steps) == _STEPS_AT_ONCE,
        "live": episode.stage != Episode.Stage.DONE and episode.loop.active,
    }


@organiser_page
def live(request: HttpRequest, pk: int) -> HttpResponse:
    context = campaign_context(get_object_or_404(Loop, pk=pk))
    if request.GET.get("mark") != context["mark"]:
        return HttpResponseClientRefresh()
    return render(request, "campaigns/run.html#live", context)


@organiser_page
def transcript(request: HttpRequest, pk: int) -> HttpResponse:
    episode, after = get_object_or_404(Episode, pk=pk), request.GET.get("after", "")
    if request.GET.get("stage") != episode.stage or not (
        after.isascii() and after.isdigit() and len(after) < 19
    ):
        return HttpResponseClientRefresh()
    context = transcript_context(episode, after=int(after))
    return render(request, "campaigns/steps.html", context | {"polled": True})


@organiser_page
@require_POST
def control(request: HttpRequest, pk: int) -> HttpResponse:
    loop = get_object_or_404(Loop, pk=pk)
    try:
        _guard(request.POST, loop).check()
        if "resume" in request.POST:
            running.resume(loop=loop)
        else:
            running.stop(loop=loop, now="now" in request.POST)
    except InputError as error:
        messages.error(request, str(error))
    return redirect(loop.campaign)


def _guard(sent: Mapping[str, Any], loop: Loop) -> Guard:
    """Only the page of a campaign at rest carries it, since one that runs may always be stopped."""
    return Guard(sent, lambda: {"The campaign": loop.state, "Its number of episodes": loop.episodes.count()})


def _strip(status: Status) -> list[tuple[Episode, float, float]]:
    """Each episode's start and width on a line that stands for the budget."""
    whole = max(status.loop.settings.get("agent_seconds", 0), status.figures.seconds) or 1
    left, boxes = 0.0, []
    for episode in status.episodes:
        width = _STRIP_WIDTH * episode.agent_seconds / whole
        boxes.append((episode, round(left, 2), round(width, 2)))
        left += width
    return boxes
