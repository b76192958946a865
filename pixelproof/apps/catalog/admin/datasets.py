from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Count, F, Min, QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.html import format_html

from pixelproof.answers.metrics import Metric
from pixelproof.apps.catalog.admin.base import CatalogAdmin, gallery_url, link
from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services import datasets, deleting, dependants
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.overview import datasets_overview, first_pictures
from pixelproof.apps.catalog.services.standings import subject
from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.apps.console.guard import Guard, GuardedForm
from pixelproof.errors import InputError
from pixelproof.markup import counted

_TASKS_PER_PAGE = 48
_PICTURES = 12


@admin.register(Dataset)
class DatasetAdmin(CatalogAdmin):
    list_display = ["name", "size", "state", "licence", "created_at"]
    search_fields = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Dataset]:
        return datasets_overview()

    @admin.display(description="state")
    def state(self, dataset: Any) -> str:
        return (
            "complete"
            if dataset.complete
            else format_html('<span class="badge warn">{}</span>', "incomplete")
        )

    @admin.display(description="instances", ordering="size")
    def size(self, dataset: Any) -> str:
        return link(gallery_url(dataset.pk), f"{dataset.size:,}")

    def page_context(self, request: HttpRequest, record: Dataset) -> dict[str, Any]:
        tasks = record.instances.values("task").annotate(size=Count("pk"), first=Min("pk")).order_by("task")
        page = Paginator(tasks, _TASKS_PER_PAGE).get_page(request.GET.get("page"))
        covers = (
            Instance.objects.select_related("image")
            .only("image", "version")
            .in_bulk([row["first"] for row in page])
        )
        labels = Labels(record, Instance.objects.filter(pk__in=list(covers)))
        cards = []
        for row in page:
            cover = covers[row["first"]]
            about = subject(version_id=cover.version_id, dataset_id=record.pk, task=row["task"])
            url = gallery_url(record.pk, task=row["task"])
            cards.append({**row, "image": cover.image, "standing": labels.standing(about), "url": url})
        draws = record.draws.select_related("version__world").defer("version__files")
        settings = record.draws.values("purpose", "seed", "isolation").order_by(
            "purpose", "seed", "isolation"
        )
        return {
            "tasks": page,
            "terms": Labels(record).terms,
            "is_generated": record.draws.exists(),
            "pictures": first_pictures([record], _PICTURES)[record.pk],
            "cards": cards,
            "short": Paginator(draws.filter(stored__lt=F("wanted")), _TASKS_PER_PAGE).page(1),
            "unfit": draws.filter(unfit__gt=0).order_by("-unfit")[:_TASKS_PER_PAGE],
            "origins": settings.filter(stored__gt=0).annotate(scenes=Sum("stored"))[:_TASKS_PER_PAGE],
        }


class DatasetSettingsForm(GuardedForm, forms.Form):
    name = forms.CharField(max_length=200)
    metric = forms.ChoiceField(
        label="Score",
        choices=list(Metric.choices().items()),
        help_text="What an answer earns. It ranks the models, whose replies are scored again.",
    )


@organiser_page
def dataset_settings(request: HttpRequest, pk: int) -> HttpResponse:
    dataset, action = get_object_or_404(Dataset, pk=pk), request.POST.get("action")
    form = DatasetSettingsForm(
        request.POST if action == "save" else None, initial=vars(dataset), label_suffix=""
    )
    size, (replies, paid) = dataset.instances.count(), dependants.replies_to(dataset)
    held = {"The number of instances": size, "The number of paid replies": paid}
    deletion = Guard(request.POST if action == "delete" else {}, lambda: held)
    try:
        if form.is_valid():
            with transaction.atomic():
                datasets.rename_dataset(dataset=dataset, name=form.cleaned_data["name"])
                datasets.set_metric(dataset=dataset, metric=form.cleaned_data["metric"])
            return redirect(dataset)
        if action == "delete" and request.POST.get("sure"):
            deletion.check()
            deleting.delete_dataset(dataset=dataset, with_paid_replies=bool(paid))  # the page has said so
            messages.success(request, f"Deleted {dataset.name}.")
            return redirect("admin:catalog_dataset_changelist")
    except InputError as error:
        messages.error(request, str(error))
    return render_in_admin(
        request,
        "catalog/dataset_settings.html",
        title="Settings",
        dataset=dataset,
        form=form,
        kept=dependants.why_kept(dataset),
        deletion=deletion,
        size=counted(size, "instance"),
        replies=replies and counted(replies, "reply", "replies"),
        paid=paid,
    )
