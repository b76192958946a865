"""The adjudicator's pages: the queue, a case, and the case's world."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.standings import subject_of
from pixelproof.apps.console.access import adjudicator_page, render_in_admin
from pixelproof.apps.evaluations.admin.additions import replies
from pixelproof.errors import ConflictError, InputError
from review.adjudication import evidence, rulings
from review.adjudication.proposal import propose, proposed_corrections
from review.adjudication.queue import Case, by_world, cases, next_waiting
from review.models import Study
from review.services.log import record_look

PAGE_SIZE = 50
MOST_WORLDS = 12
MOST_ANSWERS = 200  # Django refuses a form of over 1,000 fields
MOST_EXAMPLES = 12


@adjudicator_page
@require_safe
def queue(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_object_or_404(Study, slug=slug)
    found = cases(study)
    worlds = [(own[0], len(own), _waiting(own)) for own in by_world(found).values()]
    return _render(
        request,
        study,
        "queue",
        what="the adjudication queue",
        page=Paginator(found, PAGE_SIZE).get_page(request.GET.get("page")),
        first=next_waiting(found),
        waiting=_waiting(found),
        worlds=sorted(worlds, key=lambda world: -world[2])[:MOST_WORLDS],
        world_count=len(worlds),
        suspects=evidence.suspects(study),
    )


@adjudicator_page
@require_http_methods(["GET", "HEAD", "POST"])
def case(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    study, instance = study_and_instance(slug, pk)
    error = None
    if request.method == "POST":
        said = _said(request)
        answer = request.POST.get("answer", "") if said["ruling"] == rulings.CORRECTED else ""
        try:
            rulings.rule_instance(study=study, instance=instance, answer=answer, **said)
            to = f" to {instance.corrected_answer}" if answer else ""
            return _move_on(request, study, instance, f"Instance {instance.key}: {said['ruling']}{to}.")
        except InputError as refusal:
            error = refusal
    found = cases(study)
    at = next((at for at, each in enumerate(found) if each.id == pk), None)
    return _render(
        request,
        study,
        "case",
        what=f"the case {instance.key}",
        error=error,
        instance=instance,
        standing=evidence.world_standing(instance),
        reviews=evidence.reviews_of(study=study, instance=instance),
        replies=replies(instance),
        history=study.log.filter(action=rulings.ON_INSTANCE, data__instance=pk),
        case=None if at is None else found[at],
        number=None if at is None else at + 1,
        previous=found[at - 1] if at else None,
        following=found[at + 1] if at is not None and at + 1 < len(found) else None,
        total=len(found),
        waiting=_waiting(found),
    )


@adjudicator_page
@require_http_methods(["GET", "HEAD", "POST"])
def world(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    study, instance = study_and_instance(slug, pk)
    standing, entries = evidence.world_standing(instance), propose(study=study, instance=instance)
    filled, error = standing.corrections or proposed_corrections(entries), None
    if request.method == "POST":
        said = _said(request)
        # A browser rewrites the line ends in what it sends.
        exact = {tuple(entry.recorded.splitlines()): entry.recorded for entry in entries}
        sent = [exact.get(tuple(text.splitlines()), text) for text in request.POST.getlist("recorded")]
        typed = dict(zip(sent, request.POST.getlist("right"), strict=False))
        filled = {recorded: right for recorded, right in (filled | typed).items() if right.strip()}
        corrections = filled if said["ruling"] == rulings.CORRECTED else None
        try:
            rulings.rule_world(study=study, instance=instance, corrections=corrections, **said)
            return _move_on(request, study, instance, f"World {instance.task}: {said['ruling']}.")
        except InputError as refusal:
            error = refusal
    own = [each.id for each in cases(study) if each.world == subject_of(instance)]
    return _render(
        request,
        study,
        "world",
        what=f"the answers to {instance.task}",
        error=error,
        instance=instance,
        standing=standing,
        rows=[(entry, filled.get(entry.recorded, "")) for entry in entries[:MOST_ANSWERS]],
        unlisted=len(entries[MOST_ANSWERS:]),
        unreviewed=sum(not entry.tallies and entry.recorded not in filled for entry in entries),
        reach=evidence.world_instances(instance).count(),
        case_count=len(own),
        examples=Instance.objects.filter(pk__in=own[:MOST_EXAMPLES]).order_by("pk"),
    )


def study_and_instance(slug: str, pk: int) -> tuple[Study, Instance]:
    study = get_object_or_404(Study, slug=slug)
    return study, get_object_or_404(evidence.instances_of(study), pk=pk)


def _said(request: HttpRequest) -> dict[str, Any]:
    # A button that names the right option has no room to name the ruling too.
    fields = {"ruling": rulings.CORRECTED, "note": "", "seen": None}
    said = {name: request.POST.get(name, default) for name, default in fields.items()}
    return said | {"actor": request.user.get_username()}


def _move_on(request: HttpRequest, study: Study, instance: Instance, message: str) -> HttpResponse:
    """To the next case that waits, with the way back. After a withdrawal, the same page wants a new ruling."""
    messages.success(request, message)
    if request.POST.get("ruling") == rulings.WITHDRAWN:
        return redirect(request.path)
    back = {"world" if request.path.endswith("/world/") else "case": instance.pk}
    if following := next_waiting(cases(study), after=instance.pk):
        return redirect(reverse("review:case", args=[study.slug, following.id], query=back))
    return redirect(reverse("review:adjudication", args=[study.slug], query=back))


def _render(
    request: HttpRequest,
    study: Study,
    name: str,
    *,
    what: str,
    error: InputError | None = None,
    **context: Any,
) -> HttpResponse:
    record_look(study=study, actor=request.user.get_username(), what=what)
    back = [
        reverse(f"review:{page}", args=[study.slug, pk])
        for key, page in (("case", "case"), ("world", "case-world"))
        if (pk := request.GET.get(key, "")).isascii() and pk.isdecimal()
    ]
    reply = render_in_admin(
        request,
        f"review/adjudication/{name}.html",
        title=study.title or study.slug,
        study=study,
        error=error,
        back=back[0] if back else None,
        **context,
    )
    reply.status_code = 409 if isinstance(error, ConflictError) else 400 if error else 200
    return reply


def _waiting(found: Sequence[Case]) -> int:
    return sum(each.waiting for each in found)
