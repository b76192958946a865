import math
from functools import partial
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.text import slugify

from pixelproof.apps.console.access import is_organiser, render_in_admin
from pixelproof.apps.console.downloads import csv_download, download
from pixelproof.apps.console.read_only import ReadOnlyAdmin
from pixelproof.apps.evaluations.models import DatasetReport
from pixelproof.apps.evaluations.params import Averaged
from pixelproof.apps.evaluations.services import report_files
from pixelproof.apps.evaluations.services.instance_arrays import response_counts
from pixelproof.apps.evaluations.services.leaderboard import GROUPINGS, offered_groupings
from pixelproof.apps.evaluations.services.report import model_report
from pixelproof.apps.evaluations.services.report_files import MAX_BARS, accuracy_charts
from pixelproof.apps.evaluations.services.results import RULES
from pixelproof.apps.jobs.forms import ParamsForm
from pixelproof.errors import InputError
from pixelproof.stats.headline import Headline

_MOST_WORLDS = 50
_TABLES = {
    "accuracy": report_files.accuracy_table,
    "hard-worlds": report_files.hard_table,
    "no-image": report_files.no_image_table,
}


@admin.register(DatasetReport)
class DatasetReportAdmin(ReadOnlyAdmin):
    list_display = ["name", "models", "responses"]
    search_fields = ["name"]
    ordering = ["name"]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return is_organiser(request.user)  # a report holds the reviewers' results

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        """Counts for the shown datasets only, and once: an annotation would be run for the paging too."""
        listed = super().get_changelist_instance(request)
        counts = response_counts([dataset.pk for dataset in listed.result_list])
        for dataset in listed.result_list:
            dataset.response_counts = counts[dataset.pk]
        return listed

    def models(self, dataset: Any) -> str:
        return f"{len(dataset.response_counts):,}"

    def responses(self, dataset: Any) -> str:
        return f"{sum(dataset.response_counts):,}"

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": "Model reports"})

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        dataset, asked = self.viewable(request, object_id), request.GET
        by, table = asked.get("by", "model"), asked.get("csv")
        if table not in (None, "responses", *_TABLES):
            raise Http404
        if table == "responses":
            return csv_download("responses.csv", report_files.response_table(dataset))
        groupings = [*GROUPINGS, by] if table == "accuracy" else [by]
        averaged = ParamsForm(Averaged, asked)
        make = partial(model_report, dataset=dataset, actor=request.user.get_username(), groupings=groupings)
        try:
            headline = averaged.params.headline() if averaged.is_valid() else None
            # Only a whole model has a headline, so a page of groups names the metric alone.
            report = make(headline=headline if by == "model" or table else Headline())
        except InputError as error:
            averaged.refuse(error)
            try:
                report = make()
            except InputError:  # there is no such column to group by
                raise Http404(str(error)) from None
        if table:
            return csv_download(f"{table}.csv", _TABLES[table](report))
        if (rule := asked.get("rule", next(iter(report.charted)))) not in report.charted:
            raise Http404
        rows = sorted(report.rows, key=lambda row: row.rank or math.inf) if by == "model" else report.rows
        page = Paginator(rows, MAX_BARS).get_page(asked.get("page"))
        charts = accuracy_charts(list(page), rule=rule, title=report.charted[rule])
        if (model := asked.get("svg")) is not None:
            if model not in charts:
                raise Http404
            return download(f"{rule}-by-{slugify(by)}.svg", charts[model], "image/svg+xml")
        return render_in_admin(
            request,
            "evaluations/report.html",
            title=f"Models on {dataset}",
            dataset=dataset,
            report=report,
            page=page,
            charts=list(charts.items()),
            worlds=report.worlds[:_MOST_WORLDS],
            by=by,
            rule=rule,
            form=averaged,
            no_image=report.no_image[:_MOST_WORLDS],
            groupings=list(dict.fromkeys(["model", *offered_groupings(dataset), by])),
            rules=RULES,
        )
