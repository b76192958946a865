"""The agreement report and the CSV files."""

from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe
from rest_framework.exceptions import ValidationError

from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.apps.console.downloads import csv_download
from pixelproof.infrastructure.moments import one_moment
from review.api.study_serializers import wants_pseudonyms
from review.models import Study
from review.reports.account import Account
from review.reports.charts import report_charts
from review.reports.csv_files import FILES, Rows
from review.reports.output import two_by_two
from review.reports.report import RARE_FLAGS, StudyReport
from review.services.log import record_look

MOST_ROWS = 50


@organiser_page
@require_safe
@one_moment()
def report(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_object_or_404(Study, slug=slug)
    record_look(study=study, actor=request.user.get_username(), what="the report")
    found = StudyReport(Account(study, pseudonyms=False))
    charts = report_charts(found)
    breakdowns = [("experiment", found.experiments), ("profile", found.profiles), ("world", found.worlds)]
    return render_in_admin(
        request,
        "review/organiser/report.html",
        title=study.title or study.slug,
        study=study,
        account=found.account,
        report=found,
        progress=found.progress,
        total=found.total,
        groups=found.groups[:MOST_ROWS],
        pairs=[(pair, two_by_two(pair)) for pair in found.pairs],
        breakdowns=[
            (name, parts[:MOST_ROWS], len(parts), charts.get(name)) for name, parts in breakdowns if parts
        ],
        charts=charts,
        rare_flags=RARE_FLAGS,
    )


@organiser_page
@require_safe
def csv_file(request: HttpRequest, slug: str, name: str) -> StreamingHttpResponse:
    study = get_object_or_404(Study, slug=slug)
    return stream_csv(study, name, actor=request.user.get_username(), pseudonyms=asks_for_pseudonyms(request))


def asks_for_pseudonyms(request: HttpRequest) -> bool:
    try:
        return wants_pseudonyms(request.GET)
    except ValidationError:
        raise BadRequest("pseudonyms is true or false.") from None


def stream_csv(study: Study, name: str, *, actor: str, pseudonyms: bool) -> StreamingHttpResponse:
    if name not in FILES:
        raise Http404
    record_look(study=study, actor=actor, what=f"{name}.csv")

    def rows() -> Rows:
        with one_moment():
            yield from FILES[name](Account(study, pseudonyms=pseudonyms))

    return csv_download(f"{name}.csv", rows())
