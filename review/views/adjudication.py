"""The adjudicator's pages: the queue, a case, and the case's world."""

import json
from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from pixelproof.answers import Kind
from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.proofs import has_proof
from pixelproof.apps.catalog.services.reach import copies_of
from pixelproof.apps.catalog.services.standings import subject_of
from pixelproof.apps.console.access import adjudicator_page, render_in_admin
from pixelproof.apps.console.guard import Guard
from pixelproof.apps.evaluations.admin.additions import replies
from pixelproof.errors import ConflictError, InputError
from review.adjudication import evidence, first_labels, in_force, plans
from review.adjudication.errata_offers import offers_to
from review.adjudication.proposal import propose, proposed_corrections
from review.adjudication.queue import Case, by_world, next_waiting, queue_of
from review.adjudication.rulings import Adjudicator
from review.models import Category, Study
from review.option_keys import option_digits
from review.services.log import record_look

PAGE_SIZE = 50
MOST_WORLDS = 12
MOST_ANSWERS = 200  # Django refuses a form of over 1,000 fields
MOST_EXAMPLES = 12
MOST_OUTCOMES = 6


@adjudicator_page
@require_safe
def queue(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_object_or_404(Study, slug=slug)
    found = queue_of(study)
    worlds = [(own[0], len(own), _waiting(own)) for own in by_world(found).values()]
    record_look(study=study, actor=request.user.get_username(), what="the adjudication queue")
    return _render(
        request,
        study,
        "queue",
        page=Paginator(found, PAGE_SIZE).get_page(request.GET.get("page")),
        first=next_waiting(found),
        waiting=_waiting(found),
        worlds=sorted(worlds, key=lambda world: -world[2])[:MOST_WORLDS],
        world_count=len(worlds),
        suspects=evidence.suspects(study),
        first_labels=first_labels.foresee_agreed(study),
    )


@adjudicator_page
@require_POST
def agreed(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_object_or_404(Study, slug=slug)
    try:
        messages.success(
            request, str(first_labels.label_agreed(study=study, actor=request.user.get_username()))
        )
    except ConflictError as error:
        messages.error(request, str(error))
    return redirect("review:adjudication", slug)


@adjudicator_page
@require_http_methods(["GET", "HEAD", "POST"])
def case(request: HttpRequest, slug: str | None, pk: int) -> HttpResponse:
    study, instance = study_and_instance(slug, pk)
    guard, error = Guard(request.POST, lambda: in_force.around_instance(instance)), None
    if request.method == "POST":
        try:
            said = _said_of_instance(request, instance)
            Adjudicator(request.user.get_username(), study).rule(instance, check=guard.check, **said)
            return _move_on(request, study, instance, f"Instance {' '.join(in_force.outcome(instance))}")
        except InputError as refusal:
            error = refusal
    evidence.record_case_look(study=study, instance=instance, actor=request.user.get_username())
    found = queue_of(study) if study else []
    at = next((at for at, each in enumerate(found) if each.id == pk), None)
    reviews = list(evidence.reviews_of(study=study, instance=instance))
    labels = Labels.of(instance)
    return _render(
        request,
        study,
        "case",
        error=error,
        instance=instance,
        image_urls=[reverse("image", args=[sha256]) for sha256 in instance.image_ids],
        proof_url=_urls(study, instance)["proof"] if has_proof(instance) else None,
        standing=labels.standing(subject_of(instance)),
        label=labels.final(instance),
        contested=labels.contested_by(instance),
        guard=guard,
        copies=copies_of(instance),
        offers=offers_to(instance.dataset, Instance.objects.filter(pk=instance.pk)),
        reviews=reviews,
        same_answers=list(dict.fromkeys(each.answer for each in reviews if each.same_answer and each.answer)),
        category=request.POST.get("category")
        or next((each.category for each in reviews if each.category), ""),
        scene=_scene(instance, labels),
        option_digits=list(zip(instance.options, option_digits(tuple(instance.options)), strict=True)),
        new_options=request.POST.getlist("option") or [*instance.options, "", ""],
        replies=replies(instance),
        history=instance.rulings.order_by("-pk"),
        case=None if at is None else found[at],
        number=None if at is None else at + 1,
        previous=found[at - 1] if at else None,
        following=found[at + 1] if at is not None and at + 1 < len(found) else None,
        total=len(found),
        waiting=_waiting(found),
    )


@adjudicator_page
@require_http_methods(["GET", "HEAD", "POST"])
def world(request: HttpRequest, slug: str | None, pk: int) -> HttpResponse:
    study, instance = study_and_instance(slug, pk)
    standing, entries = evidence.world_standing(instance), propose(study=study, instance=instance)
    filled, error = standing.corrections or proposed_corrections(entries), None
    guard = Guard(request.POST, lambda: in_force.on_world(instance))
    if request.method == "POST":
        said = _said(request)
        # A browser rewrites the line ends in what it sends.
        exact = {tuple(entry.recorded.splitlines()): entry.recorded for entry in entries}
        sent = [exact.get(tuple(text.splitlines()), text) for text in request.POST.getlist("recorded")]
        typed = dict(zip(sent, request.POST.getlist("right"), strict=False))
        # A field that was left alone takes what is stored now, which may be someone else's correction.
        kept = {
            recorded: standing.corrections.get(recorded, "")
            for recorded, right in typed.items()
            if right.strip() == guard.saw.get(in_force.correction_of(recorded), "")
        }
        filled = {recorded: right for recorded, right in (filled | typed | kept).items() if right.strip()}
        corrections = filled if said["ruling"] == plans.CORRECTED else None
        try:
            adjudicator = Adjudicator(request.user.get_username(), study)
            adjudicator.rule_world(instance, corrections=corrections, check=guard.check, **said)
            return _move_on(
                request,
                study,
                instance,
                f"{instance.task_noun.capitalize()} {instance.task}: {said['ruling']}.",
            )
        except InputError as refusal:
            error = refusal
    evidence.record_world_look(study=study, instance=instance, actor=request.user.get_username())
    own = [each.id for each in (queue_of(study) if study else ()) if each.world == subject_of(instance)]
    return _render(
        request,
        study,
        "world",
        guard=guard,
        category=request.POST.get("category", ""),
        history=standing.rulings.order_by("-pk") if standing.pk else (),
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


def study_and_instance(slug: str | None, pk: int) -> tuple[Study | None, Instance]:
    study = get_object_or_404(Study, slug=slug) if slug else None
    return study, get_object_or_404(study.dataset.every_instance if study else Instance.objects, pk=pk)


def _said(request: HttpRequest) -> dict[str, Any]:
    # A button that names the right option has no room to name the ruling too.
    fields = {"ruling": plans.CORRECTED, "category": "", "reason": "", "note": ""}
    said = {name: request.POST.get(name, default) for name, default in fields.items()}
    if said["ruling"] in (plans.VALID, plans.WITHDRAWN):
        said["category"] = ""  # the page preselects a reviewer's, and these rulings find no fault
    return said


def _said_of_instance(request: HttpRequest, instance: Instance) -> dict[str, Any]:
    """The page is one form, so the button that was pressed says which of its fields count."""
    sent, said = request.POST, _said(request)
    if "accept" in sent:  # it adds to the ruling in force
        answer, added = Labels.of(instance).final(instance).changes
        return said | {"answer": answer, "accepted": [*added, sent["accept"] or sent.get("further", "")]}
    if said["ruling"] == plans.REWRITTEN:
        rewrite = {"question": sent.get("question", ""), "answer": sent.get("new_answer", "")}
        return said | rewrite | {"options": sent.getlist("option")}
    if said["ruling"] != plans.CORRECTED:
        return said
    if instance.answer_kind == Kind.MULTIPLE:
        return said | {"answer": json.dumps(sent.getlist("chosen")) if "chosen" in sent else ""}
    return said | {"answer": sent.get("answer", "")}


def _scene(instance: Instance, labels: Labels) -> list[dict[str, Any]]:
    """The scene's other questions as they stand, and what a correction to each option would make of them."""
    others = [option for option in instance.options if option != instance.answer][:MOST_OUTCOMES]
    scene = evidence.scene_of(instance)
    reach = {option: dict(labels.if_corrected(instance, option)) for option in others} if scene else {}
    return [
        {
            "instance": each,
            "label": label,
            "outcomes": [(option, found[each]) for option, found in reach.items() if each in found],
        }
        for each, label in scene
    ]


def _move_on(request: HttpRequest, study: Study | None, instance: Instance, message: str) -> HttpResponse:
    """To the next case that waits, with the way back. After a withdrawal, the same page wants a new ruling."""
    messages.success(request, message)
    if request.POST.get("ruling") == plans.WITHDRAWN or not study:
        return redirect(request.get_full_path())
    back = {"world" if request.path.endswith("/world/") else "case": instance.pk}
    if following := next_waiting(queue_of(study), after=instance.pk):
        return redirect(reverse("review:case", args=[study.slug, following.id], query=back))
    return redirect(reverse("review:adjudication", args=[study.slug], query=back))


def _render(
    request: HttpRequest, study: Study | None, name: str, *, error: InputError | None = None, **context: Any
) -> HttpResponse:
    instance = context.get("instance")
    back = [
        reverse(f"review:{page}", args=[study.slug, pk])
        for key, page in (("case", "case"), ("world", "case-world"))
        if study and (pk := request.GET.get(key, "")).isascii() and pk.isdecimal()
    ]
    reply = render_in_admin(
        request,
        f"review/adjudication/{name}.html",
        title=(study.title or study.slug) if study else context["instance"].dataset.name,
        study=study,
        error=error,
        back=back[0] if back else None,
        categories=Category.choices,
        urls=_urls(study, instance) if instance else None,
        **context,
    )
    reply.status_code = 409 if isinstance(error, ConflictError) else 400 if error else 200
    return reply


def _urls(study: Study | None, instance: Instance) -> dict[str, str]:
    case = (
        reverse("review:case", args=[study.slug, instance.pk])
        if study
        else reverse("review:rule-instance", args=[instance.pk])
    )
    return {"case": case, "world": f"{case}world/", "mask": f"{case}mask/", "proof": f"{case}proof/"}


def _waiting(found: Sequence[Case]) -> int:
    return sum(each.waiting for each in found)
