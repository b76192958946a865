"""The review pages. With htmx a POST answers with the next panel; without it, with the whole page."""

import json
from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from pixelproof.errors import ConflictError, InputError
from review import blind
from review.models import Assignment, Reviewer, Study
from review.services import claiming, reviewing
from review.views import panels
from review.views.guard import AfterPreview, refusal, reviewer_page

_REVISED = "pixelproof_revised"  # a cookie that carries a revision's confirmation across its redirect
# A template is slow to find that a name is missing, so those that every step reads are always there.
_USUAL: dict[str, Any] = dict.fromkeys(("notice", "confirmation", "refused", "following_pixels"), "")


@reviewer_page
@require_safe
def home(request: HttpRequest, reviewer: Reviewer) -> HttpResponse:
    """Changes nothing, since chat programs fetch a link to preview it."""
    confirmation = "Your changed verdict is saved." if _REVISED in request.COOKIES else ""
    response = _where_they_stopped(request, reviewer, confirmation=confirmation)
    if confirmation:
        response.delete_cookie(_REVISED, path=request.path)
    return response


@reviewer_page
@require_POST
def start(request: HttpRequest, reviewer: Reviewer) -> HttpResponse:
    return _advance(request, reviewer)


@reviewer_page
@require_POST
def answer(request: HttpRequest, reviewer: Reviewer, key: UUID) -> HttpResponse:
    form = request.POST
    typed, flagging = form.get("answer", ""), "flagging" in form
    given = None if "cannot_tell" in form else form.getlist("chosen") if "several" in form else typed
    try:
        with transaction.atomic():
            assignment = reviewing.record_answer(reviewer=reviewer, key=key, answer=given, flagging=flagging)
            done = assignment.state == Assignment.State.DONE
            moved = claiming.move_up(reviewer) if done and _is_htmx(request) else None
    except InputError as error:
        return _refused(request, reviewer, key, error, "", typed=typed, flagging=flagging)
    if moved:
        return _step(request, reviewer, moved[0], following=moved[1], matched=assignment.answer_matches)
    if done or not assignment.revealed_at:
        return _advance(request, reviewer)
    if not _is_htmx(request):
        return redirect(reviewer.invite_path)
    return _step(request, reviewer, assignment, seat=None)  # The progress bar has not moved.


@reviewer_page
@require_safe
def reading(request: HttpRequest, reviewer: Reviewer, key: UUID) -> HttpResponse:
    """How the text in the answer's field would be locked."""
    try:
        context: dict[str, Any] = {"answer": blind.reading(reviewer, key, request.GET.get("answer", ""))}
    except InputError as error:
        context = {"problem": str(error).removeprefix(reviewing.IMPOSSIBLE)}
    return HttpResponse(render_to_string("review/steps/reading.html", context))


@reviewer_page
@require_POST
def verdict(request: HttpRequest, reviewer: Reviewer, key: UUID) -> HttpResponse:
    form = request.POST
    same_answer = "same_answer" in form and "my_mistake" not in form
    entered = panels.Entered(
        tuple(form.getlist("flags")), form.get("note", ""), form.get("category", ""), same_answer
    )
    try:
        try:
            revision = int(form.get("revision", 0))
            if x := form.get("pin_x"):
                pin = float(x), float(form.get("pin_y", ""))
                entered = entered._replace(pin=pin, pin_image=int(form.get("pin_image") or 0))
            sketch = json.loads(text) if (text := form.get("sketch")) else None
        except (ValueError, RecursionError):
            raise InputError("The form is incomplete. Reload the page.") from None
        with transaction.atomic():  # one wait for the disk, not three
            reviewing.record_verdict(
                reviewer=reviewer,
                key=key,
                revision=revision,
                owns_mistake="my_mistake" in form,
                sketch=sketch,
                **entered._asdict(),
            )
            moved = claiming.move_up(reviewer) if _is_htmx(request) and not revision else None
    except InputError as error:
        return _refused(request, reviewer, key, error, entered.note, entered=entered)
    if moved:
        return _step(request, reviewer, moved[0], following=moved[1])
    if not revision:
        return _advance(request, reviewer)
    path = reviewer.invite_path  # The browser must leave the earlier review's address.
    response = HttpResponseClientRedirect(path) if _is_htmx(request) else redirect(path)
    response.set_cookie(_REVISED, "1", max_age=30, path=path, httponly=True, samesite="Lax")
    return response


@reviewer_page
@require_POST
def proof(request: HttpRequest, reviewer: Reviewer, key: UUID) -> HttpResponse:
    try:
        if reviewer.is_preview:
            return AfterPreview(blind.proof_for_preview(reviewer, key))
        return JsonResponse({"marks": blind.proof(reviewer, key)})
    except ConflictError as error:
        return JsonResponse({"detail": str(error)}, status=409)


@reviewer_page
@require_POST
def skip(request: HttpRequest, reviewer: Reviewer, key: UUID) -> HttpResponse:
    reason = request.POST.get("reason", "")
    try:
        reviewing.skip(reviewer=reviewer, key=key, reason=reason)
    except InputError as error:
        return _refused(request, reviewer, key, error, reason, reason=reason)
    return _advance(request, reviewer)


@reviewer_page
@require_safe
def image(request: HttpRequest, reviewer: Reviewer, key: UUID, number: int = 1) -> HttpResponse:
    try:
        data, media_type = blind.image(reviewer, key, number)
    except blind.ImageMissingError as error:
        return refusal(request, str(error))
    except Assignment.DoesNotExist:
        if number != 1:
            raise
        # The page loads the next assignment's first image ahead, without knowing whether it has one.
        reviewing.own_assignment(reviewer=reviewer, key=key)
        return HttpResponse(status=204)
    return HttpResponse(data, content_type=media_type)


@reviewer_page
@require_safe
def history(request: HttpRequest, reviewer: Reviewer) -> HttpResponse:
    page = Paginator(blind.own_reviews(reviewer), 25).get_page(request.GET.get("page"))
    context = {
        "brief": blind.brief(reviewer.study),
        "seat": blind.seat(reviewer, finished=blind.has_nothing_left(reviewer)),
        "reviews": [blind.past_review(each) for each in page],
        "page": Paginator(range(page.paginator.count), page.paginator.per_page).page(page.number),  # no rows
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


def _where_they_stopped(request: HttpRequest, reviewer: Reviewer, **context: Any) -> HttpResponse:
    if reviewer.study.status == Study.Status.CLOSED:
        return _rest(request, reviewer, **context)
    mine = claiming.unfinished(reviewer)
    current = claiming.on_screen(mine)
    if current and not (current.expires_at and current.expires_at < timezone.now()):
        following = next((each for each in mine if each.state == Assignment.State.RESERVED), None)
        return _step(request, reviewer, current, following=following, **context)
    if blind.must_rest(reviewer, mine):
        return _rest(request, reviewer, **context)
    return _page(request, reviewer, "welcome", **context)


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
    request: HttpRequest, reviewer: Reviewer, key: UUID, error: InputError, note: str, **typed: Any
) -> HttpResponse:
    """The form comes back as it was filled in. If it can no longer be saved, the page moves on and quotes the note."""
    stale = isinstance(error, reviewing.StaleVerdictError)
    if isinstance(error, ConflictError) and not stale:
        written = f" You wrote: “{note.strip()}”" if note.strip() else ""
        response = _advance(request, reviewer, notice=f"Not saved. {error}{written}")
    else:
        assignment = reviewing.own_assignment(reviewer=reviewer, key=key)
        notice = f"Not saved. {error} Save again to replace it." if stale else str(error)
        response = _step(request, reviewer, assignment, notice=notice, refused=True, **typed)
    response.status_code = 409 if isinstance(error, ConflictError) else 400
    return response


def _step(
    request: HttpRequest,
    reviewer: Reviewer,
    assignment: Assignment,
    *,
    following: Assignment | None = None,
    entered: panels.Entered | None = None,
    **context: Any,
) -> HttpResponse:
    brief = blind.brief(reviewer.study)
    context |= {"brief": brief, "quick": brief.quick, "here": _address(reviewer, assignment)}
    context["following"] = following and _address(reviewer, following)
    if following and brief.quick:  # The image would be one of only two requests.
        context["following_pixels"] = blind.small_image(reviewer, following.key)
    if reveal := blind.reveal(reviewer, assignment):
        return _page(request, reviewer, "verdict", **panels.of_verdict(reveal, brief, entered), **context)
    return _page(request, reviewer, "question", **panels.of_question(blind.question(assignment)), **context)


def _rest(request: HttpRequest, reviewer: Reviewer, **context: Any) -> HttpResponse:
    rest = blind.rest(reviewer)
    seat = blind.seat(reviewer, finished=rest.reason == "finished")
    return _page(request, reviewer, "rest", seat=seat, rest=rest, **context)


def _page(request: HttpRequest, reviewer: Reviewer, step: str, **context: Any) -> HttpResponse:
    context = _USUAL | {"step": step} | context
    context["step_template"] = f"review/steps/{step}.html"
    if step in ("welcome", "rest") and not reviewer.is_preview:
        context["link"] = request.build_absolute_uri(reviewer.invite_path)
    if "brief" not in context:
        context["brief"] = blind.brief(reviewer.study)
    if "seat" not in context:
        context["seat"] = blind.seat(reviewer)
    if _is_htmx(request):  # no request, and so no CSRF field: review.js sends the cookie's token
        return HttpResponse(render_to_string("review/work.html#update", context))
    if asked := context.get("asked"):
        first = f"{context['here']}image/"
        context["image_urls"] = [f"{first}{n}/" if n > 1 else first for n in range(1, asked.images + 1)]
    return render(request, "review/work.html", context)


def _address(reviewer: Reviewer, assignment: Assignment) -> str:
    """Its forms and its image lie below this. Reversing each of their routes would cost a twentieth of a review."""
    return f"/r/{reviewer.token}/{assignment.key}/"


def _is_htmx(request: HttpRequest) -> bool:
    return "HTTP_HX_REQUEST" in request.META
