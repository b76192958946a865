from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console import hooks
from pixelproof.apps.console.access import render_in_admin
from pixelproof.apps.console.charts import Bar, bar_chart
from pixelproof.apps.console.read_only import ReadOnlyAdmin
from pixelproof.apps.finetunes import dashboard  # noqa: F401 - it registers itself
from pixelproof.apps.finetunes.models import Finetune, Transfer, Work
from pixelproof.apps.finetunes.services import queueing, tables
from pixelproof.apps.finetunes.services.curves import loss_curve
from pixelproof.apps.finetunes.services.report import Row, report_of
from pixelproof.apps.finetunes.settings_fields import shown
from pixelproof.apps.jobs import queue
from pixelproof.errors import InputError


class _WorkAdmin(ReadOnlyAdmin):
    change_list_template = "finetunes/list.html"
    search_fields = ["name"]

    @admin.display(description="status")
    def state(self, work: Work) -> str:
        return format_html('<span class="badge {}">{}</span>', work.tone, work.status.capitalize())

    def details(self, work: Any) -> dict[str, Any]:
        raise NotImplementedError

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        work = self.viewable(request, object_id)
        if request.method == "POST" and self.has_operate_permission(request):
            try:
                if "resume" in request.POST:
                    queueing.resume(work=work)
                elif work.job:
                    queue.cancel(job=work.job)
            except InputError as error:
                messages.error(request, str(error))
            return redirect(work)
        return render_in_admin(
            request,
            f"finetunes/{self.opts.model_name}.html",
            title=work.name,
            work=work,
            opts=self.opts,
            waiting_note=work.job and queue.waiting_note(work.job),
            settings=shown(work),
            **self.details(work),
        )


@admin.register(Finetune)
class FinetuneAdmin(_WorkAdmin):
    list_display = ["name", "state", "model", "dataset", "examples", "progress", "created_at"]
    list_select_related = ["dataset", "job", "transfer__job"]

    @admin.display(description="steps")
    def progress(self, finetune: Finetune) -> str:
        return f"{finetune.step:,} of {finetune.steps:,}" if finetune.steps else ""

    def details(self, work: Finetune) -> dict[str, Any]:
        return {"curve": loss_curve(work), "validation": work.losses.exclude(validation=None).last()}


@admin.register(Transfer)
class TransferAdmin(_WorkAdmin):
    list_display = ["name", "state", "models", "dataset", "created_at"]
    list_select_related = ["dataset", "job"]

    @admin.display(description="base models")
    def models(self, transfer: Transfer) -> str:
        return ", ".join(transfer.base_models)

    def details(self, work: Transfer) -> dict[str, Any]:
        report = report_of(work)
        return {
            "notes": report.notes if report.rows else [],
            "tables": tables.tables_of(report),
            "unanswered": tables.unanswered(report),
            "chart": _changes([row for row in report.rows if row.table != "checkpoints"]),
            "finetunes": work.finetunes.select_related("job", "split").defer("split__members").order_by("pk"),
        }


def _changes(rows: list[Row]) -> str:
    several = len({row.model for row in rows}) > 1
    bars = [
        Bar(
            f"{row.test}, {row.model.rpartition('/')[2]}" if several else row.test,
            row.change,
            row.low,
            row.high,
        )
        for row in rows
    ]
    reach = max((abs(value or 0) for bar in bars for value in (bar.value, bar.low, bar.high)), default=0)
    end = 2 * (reach // 2 + 1)
    return bar_chart("Change in points", bars, scale=(-end, end), number="{:+z.1f}") if bars else ""


@hooks.on_page(Dataset)
def training_panel(dataset: Dataset) -> hooks.Panel | None:
    if dataset.not_for_training:
        return None
    studies = Transfer.objects.filter(dataset=dataset).select_related("job")[:10]
    return hooks.Panel("Training", "finetunes/panel.html", {"dataset": dataset, "studies": studies})
