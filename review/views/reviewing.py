"""The review pages. With htmx a POST answers with the next panel; without it, with the whole page."""

from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from pixelproof.errors import ConflictError, InputError
from review import blind
from review.models import Assignment, Reviewer, Study
from review.services import claiming, reviewing
from review.views.guard import reviewer_page


@reviewer_page
@require_safe
def home(request: HttpRequest, reviewer: Reviewer) -> HttpResponse:
    """Changes nothing, since chat programs fetch a link to preview it."""
    if reviewer.study.status == Study.Status.CLOSED:
        return _rest(request, reviewer)
    mine = claiming.unfinished(reviewer)
    current = claiming.on_screen(mine)
    if current and not (current.expires_at and current.expires_at < timezone.now()):
        following = next((each for each in mine if each.state == Assignment.State.RESERVED), None)
        return _step(request, reviewer, current, following=following)
    if blind.has_nothing_left(reviewer):
        return _rest(request, reviewer)
    return _page(request, reviewer, "welcome")


@reviewer_page
@require_POST
def start(request: HttpRequest, reviewer: Reviewer) -> HttpResponse:
    return _advance(request, reviewer)


@reviewer_page
@require_POST
def answer(request: HttpRequest, reviewer: Reviewer, key: UUID) -> HttpResponse:
    typed = None if "cannot_tell" in request.POST else request.POST.get("answer", "")
    try:
        assignment = reviewing.lock_answer(reviewer=reviewer, key=key, answer=typed)
    except InputError as error:
        return _refused(request, reviewer, key, error, typed=typed)
    if assignment.state == Assignment.State.DONE or not assignment.revealed_at:
        return _advance(request, reviewer)
    return _step(request, reviewer, assignment) if _is_htmx(request) else redirect(reviewer.invite_path)


@reviewer_page
@require_POST
def verdict(request: HttpRequest, reviewer: Reviewer, key: UUID) -> HttpResponse:
    form = request.POST
    draft: dict[str, Any] = {"flags": form.getlist("flags"), "note": form.get("note", ""), "pin": None}
    try:
        try:
            draft["pin"] = (float(form["pin_x"]), float(form["pin_y"])) if form.get("pin_x") else None
            revision = int(form.get("revision", 0))
        except (KeyError, ValueError):
            raise InputError("The form is incomplete. Reload the page.") from None
        with transaction.atomic():  # one wait for the disk, not three
            reviewing.record_verdict(
                reviewer=reviewer, key=key, revision=revision, owns_mistake="my_mistake" in form, **draft
            )
            moved = claiming.move_up(reviewer) if _is_htmx(request) and not revision else None
    except InputError as error:
        return _refused(request, reviewer, key, error, draft=draft)
    if moved:
        return _step(request, reviewer, moved[0], following=moved[1])
    if revision and _is_htmx(request):  # leave the earlier review's address
        return HttpResponseClientRedirect(reviewer.invite_path)
    return _advance(request, reviewer)


@reviewer_page
@require_POST
def skip(request: HttpRequest, reviewer: Reviewer, key: UUID) -> HttpResponse:
    try:
        reviewing.skip(reviewer=reviewer, key=key, reason=request.POST.get("reason", ""))
    except InputError as error:
        return _refused(request, reviewer, key, error)
    return _advance(request, reviewer)


@reviewer_page
@require_safe
def image(request: HttpRequest, reviewer: Reviewer, key: UUID) -> HttpResponse:
    data, media_type = blind.image(reviewer, key)
    return HttpResponse(data, content_type=media_type)


@reviewer_page
@require_safe
def history(request: HttpRequest, reviewer: Reviewer) -> HttpResponse:
    page = Paginator(blind.own_reviews(reviewer), 25).get_page(request.GET.get("page"))
    context = {
        "brief": blind.brief(reviewer.study),
        "seat": blind.seat(reviewer, finished=blind.has_nothing_left(reviewer)),
        "reviews": [blind.past_review(each) for each in page],
        "newer": page.number - 1,
        "older": page.number + 1 if page.has_next() else None,
    }
    return render(request, "review/history.html", context)


@reviewer_page
@require_safe
def revise(request: HttpRequest, reviewer: Reviewer, key: UUID | None = None) -> HttpResponse:
    """One of the reviewer's finished reviews; without a key, the latest."""
    finished = blind.own_reviews(reviewer)
    if assignment := finished.get(key=key) if key else finished.first():
        return _step(request, reviewer, assignment)
    return redirect("review:history", reviewer.token)


def _advance(request: HttpRequest, reviewer: Reviewer, notice: str = "") -> HttpResponse:
    try:
        assignment = claiming.next_assignment(reviewer=reviewer)
        following = claiming.reserve_following(reviewer=reviewer) if assignment else None
    except ConflictError:
        assignment = following = None
    if assignment is None:
        return _rest(request, reviewer, notice=notice)
    if not (notice or _is_htmx(request)):
        return redirect(reviewer.invite_path)
    return _step(request, reviewer, assignment, following=following, notice=notice)


def _refused(
    request: HttpRequest, reviewer: Reviewer, key: UUID, error: InputError, **typed: Any
) -> HttpResponse:
    """A conflict means that the page was out of date, so it moves on. Bad input gets its form back."""
    if isinstance(error, ConflictError):
        response = _advance(request, reviewer, notice=f"Not saved. {error}")
    else:
        assignment = reviewing.own_assignment(reviewer=reviewer, key=key)
        response = _step(request, reviewer, assignment, notice=str(error), **typed)
    response.status_code = 409 if isinstance(error, ConflictError) else 400
    return response


def _step(
    request: HttpRequest,
    reviewer: Reviewer,
    assignment: Assignment,
    *,
    following: Assignment | None = None,
    **context: Any,
) -> HttpResponse:
    here = _address(reviewer, assignment)
    context |= {"here": here, "image_url": f"{here}image/"}
    context["following"] = following and _address(reviewer, following)
    if reveal := blind.reveal(assignment):
        context.setdefault("draft", reveal)
        return _page(request, reviewer, "verdict", asked=reveal.asked, reveal=reveal, **context)
    return _page(request, reviewer, "question", asked=blind.question(assignment), **context)


def _rest(request: HttpRequest, reviewer: Reviewer, notice: str = "") -> HttpResponse:
    rest = blind.rest(reviewer)
    seat = blind.seat(reviewer, finished=rest.reason == "finished")
    return _page(request, reviewer, "rest", seat=seat, rest=rest, notice=notice)


def _page(
    request: HttpRequest, reviewer: Reviewer, step: str, seat: blind.Seat | None = None, **context: Any
) -> HttpResponse:
    context |= {"step": step, "brief": blind.brief(reviewer.study), "seat": seat or blind.seat(reviewer)}
    context.setdefault("notice", "")  # a template is slow to find that a name is missing
    if _is_htmx(request):  # no request, and so no CSRF field: review.js sends the cookie's token
        return HttpResponse(render_to_string("review/work.html#update", context))
    return render(request, "review/work.html", context)


def _address(reviewer: Reviewer, assignment: Assignment) -> str:
    """Its forms and its image lie below this. Reversing each of their routes would cost a twentieth of a review."""
    return f"/r/{reviewer.token}/{assignment.key}/"


def _is_htmx(request: HttpRequest) -> bool:
    return "HTTP_HX_REQUEST" in request.META
