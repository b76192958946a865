"""The pages that act on what is selected in the gallery. The selection is in their address."""

import hashlib
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import numpy as np
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from pixelproof.apps.catalog.admin.base import gallery_url
from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.params import Export
from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.apps.console.guard import Guard
from pixelproof.apps.jobs import queue
from pixelproof.apps.jobs.forms import ParamsForm, job_page
from pixelproof.errors import InputError
from pixelproof.infrastructure.moments import one_moment
from pixelproof.markup import counted
from pixelproof.params import options_of
from review.adjudication import in_force
from review.adjudication.plans import CORRECTED, INVALID, VALID, WITHDRAWN
from review.adjudication.rulings import Adjudicator
from review.gallery.facets import Facets
from review.gallery.grid import ids_in, selection_in, view_in
from review.gallery.params import STATES, RuleOnMany, Selection
from review.gallery.ruling import RulingOnMany
from review.gallery.selecting import Matches, keys_of, record_gallery_look
from review.gallery.tiles import layout_of, tiles_at
from review.models import BulkRuling, Ruling
from review.services.studies import create_study
from review.study_params import NewStudy

_PAGE = "review/gallery/action.html"
_SHOWN = 23
_MOST_SUGGESTED = 1000
# A study of chosen instances draws no sample.
_OF_A_SAMPLE = ("sample", "stratify_by", "quotas", "budget", "hunt", "random_share", "second_on_doubt")
_RULINGS = {
    VALID: ("Pass {}", "Each keeps the label that it shows."),
    CORRECTED: ("Relabel {}", "Each gets the new label. Its recorded answer stays on record."),
    INVALID: ("Leave out {}", "They are ruled invalid: no score, export or release will hold them."),
    WITHDRAWN: ("Withdraw the rulings on {}", "Each is again as it was before anyone ruled on it."),
}


class _Selected:
    """Either the ticked instances, or all that match but for those that were unticked."""

    @one_moment()
    def __init__(self, request: HttpRequest, dataset: Dataset) -> None:
        if "all" in request.GET:
            matches = Matches(dataset, selection_in(request.GET, dataset))
            facets = matches.facets
            mask = matches.mask & ~np.isin(facets.ids, ids_in(request.GET, "but"))
        else:
            facets = Facets(dataset)
            mask = np.isin(facets.ids, ids_in(request.GET, "pick"))
        if not mask.any():
            raise InputError("Select some instances first.")
        self.dataset, self.ids, self.view = dataset, facets.ids[mask].tolist(), view_in(request.GET)
        self.size, self._labels = counted(len(self.ids), "instance"), facets.labels.names
        tiles = tiles_at(facets, np.flatnonzero(mask)[:_SHOWN].tolist(), signs={})
        self.context: dict[str, Any] = {
            "tiles": tiles,
            "layout": layout_of(tiles),
            "more": len(self.ids) - len(tiles),
            "states": [(state, STATES[state], n) for state, n in facets.states.counts(mask).items() if n],
            "back": gallery_url(dataset.pk, **self.view),
        }
        record_gallery_look(dataset, actor=request.user.get_username())

    def likely_labels(self) -> list[str]:
        """A new label must fit them all, so the first one's options will do."""
        options = self.dataset.instances.values_list("options", flat=True).get(pk=self.ids[0])
        return list(options or self._labels)[:_MOST_SUGGESTED]

    def as_it_is(self) -> dict[str, str]:
        """For the guard on a form."""
        chosen, rulings = set(self.ids), Ruling.objects.filter(instance__dataset=self.dataset).order_by("-pk")
        latest = next((pk for pk, on in rulings.values_list("pk", "instance") if on in chosen), None)
        return {
            "The selection": f"{self.size} ({hashlib.sha256(str(self.ids).encode()).hexdigest()[:8]})",
            "The latest ruling on them": in_force.described(rulings.get(pk=latest)) if latest else "",
        }


def _on_selection(view: Callable[[HttpRequest, _Selected], HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def page(request: HttpRequest, pk: int) -> HttpResponse:
        dataset = get_object_or_404(Dataset, pk=pk)
        try:
            return view(request, _Selected(request, dataset))
        except InputError as error:
            messages.error(request, str(error))
            return redirect(gallery_url(pk, **view_in(request.GET)))

    return organiser_page(page)


@_on_selection
def rule(request: HttpRequest, selected: _Selected) -> HttpResponse:
    dataset, ruling = selected.dataset, request.GET.get("ruling", "")
    options_of(RuleOnMany)["ruling"].check(ruling)
    fixed = dict.fromkeys(options_of(Selection)) | {"dataset": dataset.name, "ruling": ruling}
    unasked = {} if ruling == CORRECTED else {"answer": None}
    form = ParamsForm(RuleOnMany, request.POST or None, fixed=fixed | unasked)
    if field := form.fields.get("answer"):
        field.required, field.help_text = True, ""
        field.widget.attrs |= {"list": "labels", "autofocus": True, "autocomplete": "off"}
    guard = Guard(request.POST, selected.as_it_is)
    if form.is_valid():
        try:
            done = RulingOnMany(dataset, selected.ids, form.params).apply(
                request.user.get_username(), guard.check
            )
        except InputError as error:
            form.refuse(error)
        else:
            if not done.number:
                messages.info(request, str(done))
            return redirect(gallery_url(dataset.pk, **selected.view, ruled=done.number or ""))
    title, lead = _RULINGS[ruling]
    return render_in_admin(
        request,
        _PAGE,
        title=title.format(selected.size),
        button=title.format(selected.size),
        lead=f"{lead} You can undo it as one.",
        dataset=dataset,
        form=form,
        guard=guard,
        labels=selected.likely_labels() if field else None,
        is_one_key=not field,
        **selected.context,
    )


@_on_selection
def study(request: HttpRequest, selected: _Selected) -> HttpResponse:
    return job_page(
        request,
        NewStudy,
        _PAGE,
        dataset=selected.dataset,
        fixed=dict.fromkeys(_OF_A_SAMPLE) | {"ids": keys_of(selected.ids)},
        start=partial(create_study, actor=request.user.get_username()),
        title=f"Review {selected.size} in a study",
        lead="They are no random sample, so the study's report will describe these alone.",
        button="Open the study",
        **selected.context,
    )


@_on_selection
def export(request: HttpRequest, selected: _Selected) -> HttpResponse:
    return job_page(
        request,
        Export,
        _PAGE,
        dataset=selected.dataset,
        fixed={"ids": keys_of(selected.ids)},
        start=partial(queue.submit, actor=request.user.get_username()),
        title=f"Export {selected.size}",
        button="Export as a zip",
        **selected.context,
    )


@organiser_page
@require_POST
def undo(request: HttpRequest, pk: int) -> HttpResponse:
    bulk = get_object_or_404(BulkRuling, pk=pk)
    try:
        messages.success(request, str(Adjudicator(request.user.get_username()).undo(bulk)))
    except InputError as error:
        messages.error(request, str(error))
    return redirect(gallery_url(bulk.dataset_id, **view_in(request.GET)))
