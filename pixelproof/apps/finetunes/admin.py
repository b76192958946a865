from collections.abc import Iterator
from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import yesno
from django.urls import reverse
from django.utils.html import format_html

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console import hooks
from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.apps.console.charts import Bar, bar_chart
from pixelproof.apps.console.dashboard import Action, Advice, Figure, Part, Urgency
from pixelproof.apps.console.hooks import adds_to
from pixelproof.apps.console.read_only import ReadOnlyAdmin
from pixelproof.apps.finetunes.models import Finetune, Transfer, Work
from pixelproof.apps.finetunes.params import NewFinetune, NewTransfer, SplitDataset
from pixelproof.apps.finetunes.services import finetunes, tables, transfers
from pixelproof.apps.finetunes.services.curves import loss_curve
from pixelproof.apps.finetunes.services.report import Row, report_of
from pixelproof.apps.finetunes.services.work import queue_rest
from pixelproof.apps.jobs import queue
from pixelproof.apps.jobs.forms import job_page
from pixelproof.errors import InputError
from pixelproof.lora.design import Design, Examples
from pixelproof.lora.hyperparameters import Hyperparameters
from pixelproof.params import options_of

_FORM = "finetunes/form.html"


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
                    queue_rest(work)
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
            settings=_settings(work),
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


def _settings(work: Finetune | Transfer) -> list[tuple[str, object]]:
    """Each label with its value, but for those that are off, as they are by default."""
    design = Design if isinstance(work, Transfer) else Examples
    options = (options_of(design) if work.dataset_id else {}) | options_of(Hyperparameters)
    stored, rows = work.design | work.recipe, list[tuple[str, object]]()
    for each in options.values():
        if (value := stored.get(each.name)) is not None and (value or each.default or each.name == "seed"):
            text = yesno(value) if each.type is bool else ", ".join(map(str, each.each(value)))
            rows.append((each.label.removeprefix("Or ").capitalize(), text))
    return rows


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


@organiser_page
def new_split(request: HttpRequest) -> HttpResponse:
    lead = (
        "You get a zip of train.jsonl, validation.jsonl and test.jsonl, with no task or image on both sides."
    )
    return job_page(request, SplitDataset, _FORM, title="Split a dataset", lead=lead)


@organiser_page
def new_finetune(request: HttpRequest) -> HttpResponse:
    def start(params: NewFinetune) -> Finetune:
        queue_rest(finetune := finetunes.open_finetune(params), setup=params.setup)
        return finetune

    lead = (
        "Trains a LoRA adapter on the whole dataset. To measure what it gains, run a transfer study instead."
    )
    return job_page(request, NewFinetune, _FORM, start=start, title="Train an adapter", lead=lead)


@organiser_page
def new_transfer(request: HttpRequest) -> HttpResponse:
    def start(params: NewTransfer) -> Transfer:
        queue_rest(transfer := transfers.open_transfer(params), setup=params.setup)
        return transfer

    lead = (
        "Splits the dataset, evaluates the base model, then trains and evaluates a checkpoint for each split."
    )
    return job_page(request, NewTransfer, _FORM, start=start, title="Run a transfer study", lead=lead)


@adds_to("training")
def training() -> Iterator[Part]:
    adapters = Finetune.objects.exclude(adapter="").count()
    yield Figure(adapters, "adapters", reverse("admin:finetunes_finetune_changelist"))
    yield Figure(Transfer.objects.count(), "transfer studies", reverse("admin:finetunes_transfer_changelist"))
    if Dataset.objects.filter(not_for_training=False).exists():
        yield Action("Run a transfer study", reverse("new-transfer"))
    if (latest := Transfer.objects.select_related("job").first()) and latest.status == "failed":
        look = Action("See why", latest.get_absolute_url())
        yield Advice(f"The transfer study {latest} stopped on an error.", look, Urgency.WAITING)
