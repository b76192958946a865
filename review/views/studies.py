"""The organiser's page of a study: progress, reviewers and status."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.apps.console.links import public_link
from pixelproof.apps.console.uploads import as_path
from pixelproof.errors import InputError
from pixelproof.formats.ratings import read_ratings
from review.models import Assignment, Study
from review.reports.progress import progress
from review.services import outside_ratings, reviewers, studies

_DONE = {
    "add": "{} can now review: send them their link.",
    "revoke": "The link of {} no longer works.",
    "dismiss": "The link of {} no longer works, and what they left half done has gone to others.",
    "renew": "{} has a new link, and the old one no longer works.",
    "exclude": "{} is excluded. Their instances are back in the queue, and nothing was deleted.",
}


@organiser_page
@require_safe
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_object_or_404(Study, slug=slug)
    context = {"study": study, "progress": progress(study), "reviewers": study.reviewers.all()}
    if "HX-Request" in request.headers:
        return render(request, "review/organiser/study.html#live", context)
    skips = Assignment.objects.filter(reviewer__study=study, state=Assignment.State.SKIPPED)
    return render_in_admin(
        request,
        "review/organiser/study.html",
        title=study.title or study.slug,
        origin=public_link(request),
        skips=skips.select_related("reviewer", "item__instance").order_by("-pk")[:20],
        **context,
    )


@organiser_page
@require_POST
def manage(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_object_or_404(Study, slug=slug)
    try:
        messages.success(request, _carry_out(request, study))
    except InputError as error:
        messages.error(request, str(error))
    return redirect(study)


def _carry_out(request: HttpRequest, study: Study) -> str:
    action, actor = request.POST.get("action", ""), request.user.get_username()
    if action in reviewers.ACTIONS:
        name, reason = request.POST.get("name", ""), request.POST.get("reason", "")
        return _DONE[action].format(
            reviewers.manage(study=study, action=action, name=name, actor=actor, reason=reason)
        )
    if action == "import":
        with as_path(request.FILES.get("file")) as path:
            found = outside_ratings.import_ratings(study=study, ratings=read_ratings(path), actor=actor)
        return f"Imported {found.imported} reviews; {found.already_there} were already there."
    studies.set_status(study=study, status=action, actor=actor)
    return f"The study is {study.status}."
