"""The page of a dataset's versions."""

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.versions import history, is_imported, side_by_side
from pixelproof.apps.console.access import organiser_page, render_in_admin

_PAGE_SIZE = 25


@organiser_page
def versions(request: HttpRequest, pk: int) -> HttpResponse:
    """Below the history stand the rows of one kind in one version: by default, the latest that has any."""
    dataset = get_object_or_404(Dataset, pk=pk)
    every = history(dataset)[::-1]
    listed = {
        (str(each.number), kind): (each, kind)
        for each in every
        for kind in each.COUNTS
        if each.rows.get(kind)
    }
    wanted = request.GET.get("version"), request.GET.get("kind")
    if any(wanted) and wanted not in listed:
        raise Http404
    shown = {}
    if listed:
        version, kind = listed.get(wanted) or next(iter(listed.values()))  # type: ignore[arg-type]
        page = Paginator(version.rows[kind], _PAGE_SIZE).get_page(request.GET.get("page"))
        shown = {"shown": version, "kind": kind, "page": page, "rows": side_by_side(kind, list(page))}
    return render_in_admin(
        request,
        "catalog/versions.html",
        title=f"Versions of {dataset}",
        dataset=dataset,
        versions=[
            (each, [(kind, getattr(each, kind), kind in each.rows) for kind in each.COUNTS]) for each in every
        ],
        is_imported=is_imported(dataset),
        **shown,
    )
