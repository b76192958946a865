"""The guard on every reviewer's page."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from review.models import Assignment
from review.services.preview import PREFIX
from review.services.reviewers import find_reviewer
from review.views import preview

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
        if token.startswith(PREFIX):
            return preview.respond(request, token, view, kwargs)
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
