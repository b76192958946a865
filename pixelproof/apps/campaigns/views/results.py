"""The tables across campaigns, and the form that opens a study on some."""

import re
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils.safestring import mark_safe

from pixelproof.apps.campaigns.models import Loop
from pixelproof.apps.campaigns.params import CampaignStudy
from pixelproof.apps.campaigns.services import reports
from pixelproof.apps.campaigns.services.reports import Figures, figures_of, hardness_of
from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.apps.console.downloads import csv_download, download
from pixelproof.apps.jobs.forms import job_page

_HARD = "Hard worlds"
_NOTES = {
    "Worlds": "An episode that was cut short by a stop or a crash is not counted, but its time is.",
    "Throughput": "A world belongs to the half of the budget in which its episode ended.",
    "Rejections and repairs": "A world was repaired if its inverse program failed a check that the agent ran, "
    "and it was accepted all the same.",
    "Spatial patterns": "Coverage grows with a campaign's size, so the last column gives the mean over all "
    "samples of ten of its worlds.",
    _HARD: "At least two of three models get two or more of five instances wrong. A suspect or rejected "
    "world is never hard.",
    "The agents' use": "Over the episodes that reported it.",
}


@organiser_page
def report(request: HttpRequest) -> HttpResponseBase:
    """The page fetches its table of hard worlds afterwards, so that the rest need not wait for it."""
    by, wanted, loops = request.GET.get("by", "campaign"), request.GET.get("download"), _chosen(request)
    if by not in reports.GROUPS or wanted not in (None, "csv", *reports.CHARTS):
        raise Http404
    if wanted == "csv":
        return csv_download("campaigns.csv", reports.compare(loops=loops, by=by).csv_rows())
    if wanted:
        if not (svg := reports.chart(reports.compare(loops=loops, by=by), wanted)):
            raise Http404
        return download(f"{wanted}.svg", svg, "image/svg+xml")
    if request.headers.get("HX-Request"):
        hard = reports.compare(loops=loops, by=by, sources=[hardness_of])
        return render(request, "campaigns/report.html#table", {"section": _section(hard, _HARD), "by": by})
    comparison = reports.compare(loops=loops, by=by, sources=[figures_of])
    return render_in_admin(
        request,
        "campaigns/report.html",
        title="Campaigns compared",
        by=by,
        comparison=comparison,
        groups=reports.GROUPS,
        sections=[
            (title, note, title != _HARD and _section(comparison, title)) for title, note in _NOTES.items()
        ],
        undrawn=len(comparison.groups) > reports.MOST_BARS,
    )


@organiser_page
def study(request: HttpRequest) -> HttpResponse:
    lead = (
        "This draws fresh scenes from the campaigns' worlds, and opens a study whose report has a row for each "
        "experiment. A world that has failed a replay, or that an adjudicator has rejected, is left out."
    )
    return job_page(
        request,
        CampaignStudy,
        initial={"campaigns": _keys(request)},
        title="Review campaigns in a study",
        lead=lead,
        button="Open the study",
    )


def _section(comparison: reports.Comparison, title: str) -> dict[str, Any]:
    columns, drawn = (
        reports.TABLES[title],
        reports.CHARTS if len(comparison.groups) <= reports.MOST_BARS else {},
    )
    columns = [column for column in columns if (comparison.by, column.key) != ("campaign", "campaigns")]
    return {
        "columns": columns,
        "rows": [(name, _cells(columns, figures)) for name, figures in comparison.rows],
        "charts": [(name, reports.chart(comparison, name)) for name in drawn if drawn[name][0] == title],
    }


def _cells(columns: list[reports.Column], figures: Figures) -> str:
    """They hold only numbers, and a template would spend most of the page's time on them."""
    return mark_safe("".join(f'<td class="num">{column.text(figures)}</td>' for column in columns))


def _chosen(request: HttpRequest) -> QuerySet[Loop]:
    return Loop.objects.filter(pk__in=keys) if (keys := _keys(request)) else Loop.objects.all()


def _keys(request: HttpRequest) -> list[int]:
    words = request.GET.get("campaigns", "").split("-")
    if not all(re.fullmatch(r"[0-9]{0,18}", word) for word in words):
        raise Http404
    return [int(word) for word in words if word]
