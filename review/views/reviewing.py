"""The review pages. With htmx a POST answers with the next panel; without it, with the whole page."""

import json
from functools import lru_cache
from itertools import count
from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from pixelproof import answers
from pixelproof.errors import ConflictError, InputError
from review import blind
from review.models import Assignment, Reviewer, Study
from review.models.categories import UNDER_FLAG
from review.option_keys import option_keys
from review.services import claiming, reviewing
from review.views.guard import refusal, reviewer_page

_REVISED = "pixelproof_revised"  # a cookie that carries a revision's confirmation across its redirect
_SHORT_OPTION, _LONG_TEXT = 14, 500  # characters
_numbers = count(1)
_CATEGORIES = {
    flag: [(each, next(_numbers)) for each in under] for flag, under in UNDER_FLAG.items()
}  # with keys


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
    typed = form.get("answer", "")
    given = None if "cannot_tell" in form else form.getlist("chosen") if "several" in form else typed
    try:
        assignment = reviewing.lock_answer(reviewer=reviewer, key=key, answer=given)
    except InputError as error:
        return _refused(request, reviewer, key, error, typed=typed)
    if assignment.state == Assignment.State.DONE or not assignment.revealed_at:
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
    draft: dict[str, Any] = {
        "flags": form.getlist("flags"),
        "note": form.get("note", ""),
        "category": form.get("category", ""),
    }
    try:
        revision, marks = _numbers_of(form)
        draft |= marks
        with transaction.atomic():  # one wait for the disk, not three
            reviewing.record_verdict(
                reviewer=reviewer,
                key=key,
                revision=revision,
                owns_mistake="my_mistake" in form,
                same_answer="same_answer" in form,
                **draft,
            )
            moved = claiming.move_up(reviewer) if _is_htmx(request) and not revision else None
    except InputError as error:
        return _refused(request, reviewer, key, error, draft=draft | {"sketch": None})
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
        return JsonResponse({"marks": blind.proof(reviewer, key)})
    except ConflictError as error:
        return JsonResponse({"detail": str(error)}, status=409)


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


def _numbers_of(form: QueryDict) -> tuple[int, dict[str, Any]]:
    """A verdict form's revision, and its pin and sketch."""
    try:
        return int(form.get("revision", 0)), {
            "pin": (float(form["pin_x"]), float(form["pin_y"])) if form.get("pin_x") else None,  # type: ignore[arg-type]
            "pin_image": int(form.get("pin_image") or 0),
            "sketch": json.loads(form.get("sketch") or "null") if "flags" in form else None,
        }
    except (KeyError, ValueError, RecursionError):
        raise InputError("The form is incomplete. Reload the page.") from None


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
    reveal = blind.reveal(assignment, reviewer.study)
    asked = reveal.asked if reveal else blind.question(assignment)
    context |= _layout(asked.question, asked.options) | {
        "asked": asked,
        "here": _address(reviewer, assignment),
    }
    context["following"] = following and _address(reviewer, following)
    if reveal is None:
        return _page(request, reviewer, "question", **context)
    context.setdefault("draft", reveal)
    context["categories"] = reviewer.study.categories and _CATEGORIES
    context["compared"] = [_parts(each, asked) for each in (reveal.answer, reveal.recorded_answer)]
    return _page(request, reviewer, "verdict", reveal=reveal, **context)


@lru_cache(maxsize=256)
def _layout(question: str, options: tuple[str, ...]) -> dict[str, Any]:
    """The options with their keys, and the classes that fit all of them on a laptop's screen."""
    keys = option_keys(options)
    longest = max(map(len, options), default=0)
    classes = {
        "long": len(question) > 140,
        "wide": len(question) + sum(map(len, options)) > _LONG_TEXT,
        "many": len(options) > 5,
        "short": longest <= _SHORT_OPTION,
    }
    return {
        "options": list(zip(options, keys, strict=True)),
        "layout": " ".join(name for name, applies in classes.items() if applies),
        "unsure_key": "/" if any(key.isalpha() for key in keys) else "c",
    }


def _parts(answer: str | None, asked: blind.Question) -> list[str]:
    """An answer as it is listed: several options one below the other."""
    if answer is not None and asked.answer_kind == answers.Kind.MULTIPLE:
        tidy = answers.AnswerForm(asked.answer_kind, asked.options).parse(answer)
        return answers.chosen_options(tidy, asked.options) if tidy else [answer]
    return [] if answer is None else [answer]


def _rest(request: HttpRequest, reviewer: Reviewer, **context: Any) -> HttpResponse:
    rest = blind.rest(reviewer)
    seat = blind.seat(reviewer, finished=rest.reason == "finished")
    return _page(request, reviewer, "rest", seat=seat, rest=rest, **context)


def _page(request: HttpRequest, reviewer: Reviewer, step: str, **context: Any) -> HttpResponse:
    # A template is slow to find that a name is missing, so those that every step reads are always there.
    context = {"notice": "", "confirmation": "", "step": step, "brief": blind.brief(reviewer.study)} | context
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
