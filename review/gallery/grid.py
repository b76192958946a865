"""The gallery's page. All that it shows follows from its address."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from pixelproof.apps.catalog.admin.base import gallery_url
from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.errors import InputError
from pixelproof.infrastructure.moments import one_moment
from pixelproof.params import Interface, spell
from review.gallery.facets import Facet, Facets, Places
from review.gallery.params import (
    BY_SUSPICION,
    FILTERS,
    FLAGS,
    MODELS_SAY,
    SORTS,
    STATES,
    SUPERSEDED,
    Selection,
)
from review.gallery.selecting import Matches, record_gallery_look
from review.gallery.tiles import layout_of, tiles_at

PAGE_SIZE = 120
_MOST_LISTED = 1000  # values in a menu. A filter with more takes typed text
_QUICKLY_RANKED = 5000  # instances
_RECENT_RULINGS = 10


class Menu(NamedTuple):
    name: str
    title: str
    chosen: str
    choices: Mapping[str, str] | None  # None where they are too many to list


def view_in(query: QueryDict) -> dict[str, str]:
    """The part of an address that says what the gallery shows."""
    return {name: text for name in (*FILTERS, "sort", "from") if (text := query.get(name))}


def ids_in(query: QueryDict, name: str) -> list[int]:
    """The instances that a parameter names. What cannot be an id names none."""
    return [int(text) for text in query.getlist(name) if text.isdecimal() and len(text) < 19]


def selection_in(query: QueryDict, dataset: Dataset) -> Selection:
    """A column filters nothing until its value has been chosen."""
    view = view_in(query)
    unset = {} if "column" in view and "value" in view else {"column": "", "value": ""}
    return Selection.of(view | unset | {"dataset": dataset.name})


@organiser_page
@require_safe
@one_moment()
def gallery(request: HttpRequest, pk: int) -> HttpResponse:
    dataset, view = get_object_or_404(Dataset, pk=pk), view_in(request.GET)
    try:
        matches = Matches(dataset, selection_in(request.GET, dataset))
        context = _shown(request, matches, view)
    except InputError as error:
        context = {"error": spell(str(error), Interface.FORM, Selection)}
    reply = render_in_admin(
        request, "review/gallery/gallery.html", title="Gallery", dataset=dataset, view=view, **context
    )
    reply.status_code = 400 if "error" in context else 200
    return reply


def _shown(request: HttpRequest, matches: Matches, view: dict[str, str]) -> dict[str, Any]:
    facets, by_suspicion = matches.facets, view.get("sort") == BY_SUSPICION
    dataset, ranked = facets.dataset, None
    if by_suspicion:
        is_quick = len(facets.ids) <= _QUICKLY_RANKED and "from" not in view
        ranked = facets.suspicion(afresh=is_quick or "afresh" in request.GET)
    order = ranked.places if ranked else np.arange(len(facets.ids))
    places, start = order[matches.mask[order]], _start(matches, order, ids_in(request.GET, "from"))
    tiles = tiles_at(facets, places[start : start + PAGE_SIZE].tolist(), ranked.signs if ranked else {})
    filters = {name: text for name, text in view.items() if name != "from"}
    counts = facets.states.counts(matches.in_any_state)
    recent = list(dataset.bulk_rulings.defer("replaced")[:_RECENT_RULINGS])

    def page_from(at: int) -> str:
        return gallery_url(dataset.pk, **filters, **({"from": facets.ids[places[at]]} if at > 0 else {}))

    def in_state(state: str) -> str:
        return gallery_url(
            dataset.pk, **{name: text for name, text in (filters | {"state": state}).items() if text}
        )

    return {
        "caveat": ranked and ranked.caveat,
        "is_outdated": ranked and facets.is_outdated(ranked),
        "tiles": tiles,
        "layout": layout_of(tiles),
        "total": len(places),
        "first": start + 1,
        "last": start + len(tiles),
        "previous": start > 0 and page_from(start - PAGE_SIZE),
        "next": start + PAGE_SIZE < len(places) and page_from(start + PAGE_SIZE),
        "is_filtered": bool(filters.keys() - {"sort"}),
        "states": [
            ("", "All", sum(counts.values()) - counts[SUPERSEDED], in_state("")),
            *(
                (state, name, counts[state], in_state(state))
                for state, name in STATES.items()
                if state != SUPERSEDED or counts[state]
            ),
        ],
        "menus": _menus(facets, view),
        "sorts": SORTS,
        "watched": record_gallery_look(dataset, actor=request.user.get_username(), by_suspicion=by_suspicion),
        "recent": recent,
        "just_ruled": next((each for each in recent if str(each.pk) == request.GET.get("ruled")), None),
    }


def _start(matches: Matches, order: Places, first: list[int]) -> int:
    """A page is named by its first instance. So when rulings take some out of a filter, the next page skips none."""
    ids, total = matches.facets.ids[order], int(matches.mask.sum())
    found = np.flatnonzero(np.isin(ids, first))
    start = int(matches.mask[order[: found[0]]].sum()) if len(found) else 0
    return start if start < total else max(0, total - PAGE_SIZE)


def _menus(facets: Facets, view: dict[str, str]) -> list[Menu]:
    """Only those that can tell this dataset's instances apart, and any that is in use."""

    def values(facet: Facet) -> dict[str, str] | None:
        return {name: name for name in facet.names if name} if len(facet.names) <= _MOST_LISTED else None

    raised = facets.flagged | {"defect": facets.defective}
    column = view.get("column")
    offered: dict[str, tuple[str, Mapping[str, str] | None]] = {
        "label": ("Label", values(facets.labels)),
        "task": ("Task", values(facets.tasks) if len(facets.tasks.names) > 1 else {}),
        "flag": ("Flags", {kind: words for kind, words in FLAGS.items() if raised[kind].any()}),
        "models": ("Models", MODELS_SAY if facets.models.answered.any() else {}),
        "models_answer": ("Models' answer", values(facets.models_answer)),
        "column": ("Column", {name: name for name in facets.column_names}),
        "value": ("Value", values(facets.column(column)) if column else {}),
    }
    menus = []
    for name, (title, choices) in offered.items():
        if (chosen := view.get(name, "")) or choices != {}:
            unlisted = {chosen: chosen} if chosen and choices is not None and chosen not in choices else {}
            menus.append(Menu(name, title, chosen, None if choices is None else {**choices, **unlisted}))
    return menus
