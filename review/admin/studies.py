from functools import partial
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from pixelproof.apps.console.access import is_organiser, render_in_admin
from pixelproof.apps.console.guard import GuardedForm
from pixelproof.apps.console.read_only import ReadOnlyAdmin
from pixelproof.apps.jobs.forms import ParamsForm, job_page
from pixelproof.errors import InputError
from review.models import Study
from review.reports.progress import progress_of_each
from review.services import studies
from review.study_params import EDITABLE, NewStudy, Settings

_FORM = "review/organiser/form.html"


class SettingsForm(GuardedForm, ParamsForm[Settings]):
    pass


@admin.register(Study)
class StudyAdmin(ReadOnlyAdmin):
    list_display = ["name", "title", "dataset", "stage", "instances", "reviews", "results", "created_at"]
    list_display_links = None
    list_filter = ["status", "dataset"]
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
        if not is_organiser(request.user):
            raise PermissionDenied
        return job_page(
            request,
            NewStudy,
            _FORM,
            start=partial(studies.create_study, actor=request.user.get_username()),
            title="New study",
            button="Open the study",
        )

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        study = self.viewable(request, object_id)
        if not is_organiser(request.user):
            raise PermissionDenied
        form = SettingsForm(
            Settings, request.POST or None, initial={name: getattr(study, name) for name in EDITABLE}
        )
        if form.is_valid():
            try:
                changes = {name: getattr(form.params, name) for name in form.changed_data}
                studies.update_study(study=study, actor=request.user.get_username(), **changes)
                return redirect(study)
            except InputError as error:
                form.refuse(error)
        return render_in_admin(request, _FORM, title=f"Settings of {study.slug}", form=form, button="Save")
