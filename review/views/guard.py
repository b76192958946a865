"""The guard on every reviewer's page, which also runs an organiser's preview. Their session remembers its progress."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render

from pixelproof.apps.console.access import is_organiser
from review.models import Assignment, Study
from review.services import preview
from review.services.reviewers import find_reviewer

_NEVER_CACHE = "max-age=0, no-cache, no-store, must-revalidate, private"


def reviewer_page(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Passes the view the reviewer whose token is in the path.

    No cookie or login plays a part, so several links and the admin work side by side in one browser.
    """

    @wraps(view)
    def guarded(request: HttpRequest, token: str, **kwargs: Any) -> HttpResponse:
        response = respond(request, token, **kwargs)
        response["Cache-Control"] = _NEVER_CACHE
        return response

    def respond(request: HttpRequest, token: str, **kwargs: Any) -> HttpResponse:
        if token.startswith(preview.PREFIX):
            return _in_preview(request, token, view, kwargs)
        if (reviewer := find_reviewer(token=token)) is None:
            return refusal(
                request, "This link is incomplete or has been withdrawn. Ask the organiser for a new one."
            )
        try:
            return view(request, reviewer, **kwargs)
        except Assignment.DoesNotExist:
            return refusal(request, "None of your reviews has this address.")

    return guarded


def refusal(request: HttpRequest, message: str, status: int = 404) -> HttpResponse:
    return render(request, "review/refusal.html", {"message": message}, status=status)


class AfterPreview(HttpResponse):
    """Stands for proof marks that `_in_preview` makes once its transaction has ended."""

    def __init__(self, marks: Callable[[], object]) -> None:
        super().__init__()
        self.marks = marks


def start_preview(request: HttpRequest, study: Study) -> HttpResponse:
    request.session[preview.token_of(study)] = ""
    return redirect("review:home", preview.token_of(study))


def _in_preview(
    request: HttpRequest, token: str, view: Callable[..., HttpResponse], kwargs: dict[str, Any]
) -> HttpResponse:
    """Runs one of the reviewer's views for a token that begins with `preview.PREFIX`."""
    if not (is_organiser(request.user) and token in request.session):
        raise Http404
    study = get_object_or_404(Study, pk=token.removeprefix(preview.PREFIX))
    try:
        with preview.previewing(study, request.session[token]) as reviewer:
            response = view(request, reviewer, **kwargs)
            if request.method == "POST":
                request.session[token] = preview.work_of(reviewer)
    except Assignment.DoesNotExist:  # a page from before the preview was started again
        raise Http404 from None
    return JsonResponse({"marks": response.marks()}) if isinstance(response, AfterPreview) else response
