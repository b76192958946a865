"""Finds the pages to open: the admin's and the API's lists by discovery, and the reports by name."""

import html
import re
from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.contrib.admindocs.views import extract_views_from_urlpatterns, simplify_regex
from django.test import Client
from django.urls import get_resolver, reverse

from benchmarks.scale.filling import LARGE, REVIEWED, SMALL, STUDY
from pixelproof.apps.campaigns.models import Loop
from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.evaluations.models import DatasetReport
from pixelproof.apps.evaluations.services.leaderboard import GROUPINGS
from pixelproof.apps.finetunes.models import Transfer
from review.gallery.params import BY_SUSPICION
from review.models import Assignment

FRAGMENT = " (by htmx)"  # after a path: what the page fetches once it has opened
_FILTER = re.compile(r"<details data-filter-title.*?</details>", re.DOTALL)
_LINK = re.compile(r'<a href="(\?[^"]+)"')
_SORTING = re.compile(r'<a href="(\?o=[\d.-]+)"')
_LAST_PAGE = re.compile(r'<a href="(\?p=\d+)" class="end"')


def lists() -> list[str]:
    return [reverse(f"admin:{each._meta.app_label}_{each._meta.model_name}_changelist") for each in _models()]


def variations(client: Client, path: str) -> Iterator[str]:
    """Of an admin list: a search that finds nothing and one that finds much, each filter, each order, the end."""
    page = client.get(path).text
    if 'id="searchbar"' in page:
        yield from (f"{path}?q=nowhere", f"{path}?q=a")
    filters = [links[-1] for part in _FILTER.findall(page) if (links := _LINK.findall(part))]
    for query in dict.fromkeys([*filters, *_SORTING.findall(page), *_LAST_PAGE.findall(page)]):
        yield path + html.unescape(query)


def records() -> Iterator[str]:
    """The page of each list's oldest record."""
    for model in _models():
        if (pk := model._default_manager.order_by("pk").values_list("pk", flat=True).first()) is not None:
            yield reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_change", args=[pk])


def api_lists() -> list[str]:
    routes = extract_views_from_urlpatterns(get_resolver().url_patterns)
    paths = [
        simplify_regex(str(route))
        for view, route, *_ in routes
        if getattr(view, "actions", {}).get("get") == "list"
    ]
    return [path for path in paths if "<" not in path]


def reports() -> Iterator[str]:
    ids = dict(Dataset.objects.values_list("name", "pk"))
    yield reverse("admin:index")
    for name in (Dataset.FIXED, REVIEWED, LARGE):
        yield reverse("admin:catalog_dataset_change", args=[ids[name]])
        yield reverse("review:gallery", args=[ids[name]])
    yield reverse("review:gallery", args=[ids[Dataset.FIXED]], query={"sort": BY_SUSPICION})
    for page in ("study", "report", "audit", "adjudication", "write-up"):
        yield reverse(f"review:{page}", args=[STUDY])
    case = Assignment.objects.filter(item__study__slug=STUDY).order_by("valid", "pk")[0].item.instance_id
    for page in ("case", "case-world"):
        yield reverse(f"review:{page}", args=[STUDY, case])
    for part in ("progress", "report", "adjudication", "write-up", "log"):
        yield f"/api/v1/studies/{STUDY}/{part}/"
    for page in ("errata", "errata-csv"):
        yield reverse(f"review:{page}", args=[ids[REVIEWED]])
    yield f"/api/v1/adjudication/datasets/{ids[REVIEWED]}/errata/"
    for page in ("dataset-audit", "dataset-suspects"):
        yield reverse(f"review:{page}", args=[ids[SMALL]])
    for by in GROUPINGS:
        yield f"{DatasetReport.url_of(ids[Dataset.FIXED])}?by={by}"
    for name in (REVIEWED, SMALL):
        yield DatasetReport.url_of(ids[name])
    yield f"/api/v1/evaluations/report/?dataset={Dataset.FIXED}&by=model"
    yield from ("/campaigns/report/", "/campaigns/report/?by=agent", f"/campaigns/report/{FRAGMENT}")
    yield from ("/api/v1/campaigns/report/", f"/api/v1/transfers/{Transfer.objects.get().pk}/report/")
    for pk in Loop.objects.filter(steering="feedback").values_list("pk", flat=True)[:1]:
        yield reverse("admin:catalog_campaign_change", args=[pk])
    forms = ("evaluate", "admin:review_study_add", "campaign-start", "campaigns-in-a-study", "new-transfer")
    yield from ("/adjudication/", *map(reverse, forms))


def get(client: Client, path: str) -> Any:
    fragment = {"HX-Request": "true"} if path.endswith(FRAGMENT) else {}
    return client.get(path.removesuffix(FRAGMENT), headers=fragment, follow=True)


def every_page(client: Client) -> list[str]:
    varied = [path for each in lists() for path in (each, *variations(client, each))]
    return list(dict.fromkeys([*reports(), *records(), *varied, *api_lists()]))


def _models() -> list[Any]:
    admin.autodiscover()
    return sorted(admin.site._registry, key=lambda model: model._meta.label)
