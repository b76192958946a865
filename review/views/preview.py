"""The organiser's preview of a study. The organiser's session remembers how far it has come."""

from collections.abc import Callable
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect

from pixelproof.apps.console.access import is_organiser
from review.models import Assignment, Study
from review.services import preview


class AfterPreview(HttpResponse):
    """Stands for proof marks that `respond` makes once its transaction has ended."""

    def __init__(self, marks: Callable[[], object]) -> None:
        super().__init__()
        self.marks = marks


def start(request: HttpRequest, study: Study) -> HttpResponse:
    request.session[preview.token_of(study)] = ""
    return redirect("review:home", preview.token_of(study))


def respond(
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
