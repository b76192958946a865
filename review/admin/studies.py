from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.contrib.admin.helpers import AdminForm
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console import hooks
from pixelproof.apps.console.access import is_organiser, render_in_admin
from pixelproof.apps.console.read_only import ReadOnlyAdmin
from pixelproof.errors import InputError
from review.admin.forms import SECTIONS, NewStudyForm, SettingsForm
from review.models import Study
from review.reports.progress import progress_of_each
from review.services import studies


@admin.register(Study)
class StudyAdmin(ReadOnlyAdmin):
    list_display = ["name", "title", "dataset", "stage", "instances", "reviews", "results", "created_at"]
    list_display_links = None
    list_filter = ["status"]
    list_per_page = 25
    search_fields = ["slug", "title"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Study]:
        return Study.objects.select_related("dataset").order_by("-pk")

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        listing = super().get_changelist_instance(request)
        shown = list(listing.result_list)
        for study, now in zip(shown, progress_of_each(shown), strict=True):
            vars(study)["listed_progress"] = now
        return listing

    @admin.display(ordering="slug", description="Study")
    def name(self, study: Study) -> str:
        return format_html('<a href="{}"><strong>{}</strong></a>', study.get_absolute_url(), study.slug)

    def instances(self, study: Study) -> int:
        return study.item_count

    def stage(self, study: Any) -> str:
        now = study.listed_progress
        return format_html('<span class="badge {}" title="{}">{}</span>', now.tone, now.advice, now.label)

    def reviews(self, study: Any) -> int:
        return int(study.listed_progress.reviews)

    def results(self, study: Study) -> str:
        return format_html('<a href="{}">Report</a>', reverse("review:report", args=[study.slug]))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return is_organiser(request.user)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """A link, or a POST with `prefill`, fills the form in. `ids` may be repeated there."""
        if request.method == "POST" and "prefill" not in request.POST:
            form = NewStudyForm(request.POST)
        else:
            given = request.POST or request.GET
            ids = request.session.get("study_ids", []) if "selection" in given else given.getlist("ids")
            form = NewStudyForm(initial=given.dict() | {"ids": "\n".join(ids)})
        actor = request.user.get_username()
        return _form_page(
            request, form, "New study", lambda: studies.create_study(actor=actor, **form.cleaned_data)
        )

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        study = self.viewable(request, object_id)
        form = SettingsForm(request.POST or None, instance=study)

        def save() -> Any:
            changes = {name: form.cleaned_data[name] for name in form.changed_data}
            studies.update_study(study=study, actor=request.user.get_username(), **changes)
            return study

        return _form_page(request, form, f"Settings of {study.slug}", save)


def _form_page(request: HttpRequest, form: BaseForm, title: str, save: Callable[[], Study]) -> HttpResponse:
    """Django's own form view would hold SQLite's write lock while a large sample is drawn."""
    if not is_organiser(request.user):
        raise PermissionDenied
    if form.is_valid():
        try:
            return redirect(save())
        except InputError as error:
            form.add_error(None, str(error))
    sections: Any = [
        (name, {"fields": shown})
        for name, fields in SECTIONS.items()
        if (shown := [field for field in fields if field in form.fields])
    ]
    admin_form = AdminForm(form, sections, {})  # type: ignore[arg-type]
    return render_in_admin(request, "review/organiser/form.html", title=title, form=form, sections=admin_form)


@hooks.on_page(Dataset)
def start_a_study(dataset: Dataset) -> hooks.Link:
    return hooks.Link("Start a study", f"{reverse('admin:review_study_add')}?dataset={dataset.pk}")
