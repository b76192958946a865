"""The organiser's page of a study: progress, reviewers and status."""

from collections.abc import Mapping
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from pixelproof.apps.console.access import organiser_page, public_link, render_in_admin
from pixelproof.apps.console.guard import Guard
from pixelproof.errors import InputError
from review.models import Assignment, Reviewer, Study
from review.reports.progress import progress
from review.services import reviewers, studies
from review.views import guard

_DONE = {
    "add": "{} can now review: send them their link.",
    "revoke": "The link of {} no longer works.",
    "dismiss": "The link of {} no longer works, and what they left half done has gone to others.",
    "renew": "{} has a new link, and the old one no longer works.",
    "rename": "The reviewer is now named {}. Their link is the same.",
    "exclude": "{} is excluded. Their instances are back in the queue, and nothing was deleted.",
}


@organiser_page
@require_safe
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_object_or_404(Study, slug=slug)
    people = list(study.reviewers.all())
    now = progress(study)
    rows = [(each, now.by_reviewer[each.pk], _link_guard({}, each)) for each in people]
    context = {"study": study, "progress": now, "reviewers": rows, "origin": public_link(request)}
    if "HX-Request" in request.headers:
        given = request.GET.get("listed", "")  # how many reviewers the page has rows for
        listed = int(given[:9]) if given.isdecimal() else len(rows)
        context |= {"listed": rows[:listed], "newcomers": rows[listed:]}
        return render(request, "review/organiser/study.html#live", context)
    skips = Assignment.objects.filter(reviewer__study=study, state=Assignment.State.SKIPPED)
    return render_in_admin(
        request,
        "review/organiser/study.html",
        title=study.title or study.slug,
        status_guard=_status_guard({}, study),
        skips=skips.select_related("reviewer", "item__instance").order_by("-pk")[:20],
        **context,
    )


@organiser_page
@require_POST
def manage(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_object_or_404(Study, slug=slug)
    action = request.POST.get("action")
    if action == "preview":
        return guard.start_preview(request, study)
    try:
        if action == "exclude" and "confirmed" not in request.POST and study.status != Study.Status.CLOSED:
            return _ask_before_excluding(request, study)
        messages.success(request, _carry_out(request, study))
    except InputError as error:
        messages.error(request, str(error))
    return redirect(study)


def _ask_before_excluding(request: HttpRequest, study: Study) -> HttpResponse:
    reviewer = reviewers.get_reviewer(study=study, name=request.POST.get("name", ""))
    return render_in_admin(
        request,
        "review/organiser/exclude.html",
        title=study.title or study.slug,
        study=study,
        reviewer=reviewer,
        reason=request.POST.get("reason", ""),
        consequences=reviewers.cost_of_excluding(reviewer),
    )


def _carry_out(request: HttpRequest, study: Study) -> str:
    action, actor = request.POST.get("action", ""), request.user.get_username()
    if action in ("revoke", "renew"):
        _link_guard(
            request.POST, reviewers.get_reviewer(study=study, name=request.POST.get("name", ""))
        ).check()
    if action in reviewers.ACTIONS:
        given = {name: request.POST.get(name, "") for name in ("name", "reason", "new_name")}
        return _DONE[action].format(reviewers.manage(study=study, action=action, actor=actor, **given))
    _status_guard(request.POST, study).check()
    studies.set_status(study=study, status=action, actor=actor)
    return f"The study is {study.status}."


def _status_guard(sent: Mapping[str, Any], study: Study) -> Guard:
    return Guard(sent, lambda: {"The study": study.status})


def _link_guard(sent: Mapping[str, Any], reviewer: Reviewer) -> Guard:
    link = f"{reviewer.status}, ending in {reviewer.token[-4:]}"
    return Guard(sent, lambda: {f"The link of {reviewer.name}": link})
