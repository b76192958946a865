"""The tabs that stand on every page of a dataset. They name other apps' pages only by their routes."""

from typing import NamedTuple

from django.http import HttpRequest
from django.urls import reverse

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console.access import is_organiser

# Each tab has one page or several. A page is its name, and a route that takes the dataset's id.
_TABS = {
    "Overview": {"Overview": "admin:catalog_dataset_change"},
    "Gallery": {"Gallery": "review:gallery"},
    "Models": {
        "Scores": "admin:evaluations_datasetreport_change",
        "Before and after rulings": "compare-predictions",
        "Table for a paper": "review:accuracy-table",
    },
    "Find errors": {"Suspect labels": "review:dataset-suspects", "Task audit": "review:dataset-audit"},
    "Changes": {"Errata": "review:errata", "Versions": "dataset-versions"},
    "Export": {"Files": "export", "Release": "release", "Restyle": "restyle"},
    "Settings": {"Settings": "dataset-settings"},
}


class Tab(NamedTuple):
    name: str
    url: str
    is_current: bool
    pages: tuple["Tab", ...] = ()


def tabs_of(dataset: Dataset, request: HttpRequest) -> list[Tab]:
    """Only an organiser may open them all, so nobody else gets any."""
    tabs = []
    for name, routes in _TABS.items() if is_organiser(request.user) else ():
        urls = {page: reverse(route, args=[dataset.pk]) for page, route in routes.items()}
        pages = tuple(Tab(page, url, request.path.startswith(url)) for page, url in urls.items())
        tabs.append(Tab(name, pages[0].url, any(page.is_current for page in pages), pages))
    return tabs
