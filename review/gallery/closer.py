"""One instance, opened in place in the gallery, where a key rules on it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_http_methods

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.images import images_of
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.reach import perhaps_reached
from pixelproof.apps.console.access import organiser_page
from pixelproof.apps.console.guard import Guard
from pixelproof.errors import ConflictError, InputError
from pixelproof.infrastructure.moments import one_moment
from review.adjudication import evidence, in_force
from review.adjudication.rulings import Adjudicator
from review.gallery.facets import state_of, states_of
from review.gallery.grid import PAGE_SIZE, ids_in
from review.gallery.ruling import as_it_stands
from review.gallery.selecting import record_gallery_look
from review.gallery.tiles import Tile
from review.option_keys import option_keys

_MOST_KEYS = 10  # options that each get a button and a key


@organiser_page
@require_http_methods(["GET", "HEAD", "POST"])
def closer(request: HttpRequest, pk: int) -> HttpResponse:
    """A part of a page. It holds the tiles that a ruling changes: the instance's, and others that are `shown`."""
    rows = Instance.current.select_related("dataset", "image").defer("scene")
    instance, error = get_object_or_404(rows, pk=pk, dataset__deleted=False), None
    if request.method == "POST":
        try:
            _rule(request, instance)
        except InputError as refusal:
            error = refusal
    with one_moment():
        reply = _draw(request, rows.get(pk=pk), error)
    reply.status_code = 409 if isinstance(error, ConflictError) else 400 if error else 200
    return reply


def _rule(request: HttpRequest, instance: Instance) -> None:
    label, sent = Labels.of(instance).final(instance), request.POST
    ruling, said = as_it_stands(label, sent.get("ruling", ""), sent.get("answer", ""))
    guard = Guard(sent, lambda: in_force.around_instance(instance))
    Adjudicator(request.user.get_username()).rule(instance, ruling, check=guard.check, **said)


def _reached(instance: Instance, shown: list[int]) -> list[Tile]:
    """The other tiles of the page that a ruling on it may change, such as a copy's."""
    if not shown:
        return []
    near = perhaps_reached(instance.dataset, Instance.objects.filter(pk=instance.pk))
    ids = list(near.filter(pk__in=shown).exclude(pk=instance.pk).values_list("pk", flat=True))
    found = states_of(instance.dataset, Instance.objects.filter(pk__in=ids).select_related("image"))
    return [Tile(each, label.answer, state) for each, label, state in found]


def _draw(request: HttpRequest, instance: Instance, error: InputError | None) -> HttpResponse:
    labels = Labels.of(instance)
    label = labels.final(instance)
    replies = instance.responses.readings().select_related("evaluator").defer("reply", "reasoning")
    answers: dict[tuple[str, bool], list[str]] = {}
    for each in replies.order_by("evaluator__name"):
        given = each.answer, label.accepts(each.answer, as_recorded=each.correct)
        answers.setdefault(given, []).append(each.evaluator.name)
    record_gallery_look(instance.dataset, actor=request.user.get_username())
    options = tuple(instance.options)
    has_keys = instance.answer_kind == "choice" and len(options) <= _MOST_KEYS
    context = {
        "instance": instance,
        "label": label,
        "tile": Tile(instance, label.answer, state_of(label, labels.verification(instance))),
        "reached": _reached(instance, ids_in(request.POST, "shown")[:PAGE_SIZE]),
        "images": images_of(instance),
        "keyed": list(zip(options, option_keys(options), strict=True)) if has_keys else [],
        "models": sorted(((*given, names) for given, names in answers.items()), key=lambda row: -len(row[2])),
        "reviews": evidence.reviews_of(study=None, instance=instance),
        "contested": labels.contested_by(instance),
        "ruling": instance.rulings.last() if instance.ruling else None,
        "guard": Guard({}, lambda: in_force.around_instance(instance)),
        "typed": request.POST.get("answer", "") if error else "",
        "error": error,
    }
    return render(request, "review/gallery/closer.html", context)
