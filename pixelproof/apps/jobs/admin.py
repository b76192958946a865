from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone

from pixelproof.apps.console.access import render_in_admin
from pixelproof.apps.console.dashboard import Action, Activity, Advice, Part, Urgency
from pixelproof.apps.console.hooks import adds_to
from pixelproof.apps.console.read_only import ReadOnlyAdmin
from pixelproof.apps.jobs import queue
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.registry import spelled_for
from pixelproof.markup import counted
from pixelproof.params import Interface

_MOST_SHOWN = 5  # on the admin's first page


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["label", "status", "progress", "summary_in_words", "created_at"]
    list_filter = ["status", "kind"]
    search_fields = ["label"]
    actions = ["cancel"]

    def progress(self, job: Job) -> str:
        return f"{job.done} of {job.total}" if job.total else ""

    @admin.display(description="summary")
    def summary_in_words(self, job: Job) -> str:
        return spelled_for(job.kind, job.summary, Interface.FORM)

    @admin.action(description="Cancel the chosen jobs", permissions=["operate"])
    def cancel(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        for job in jobs:
            queue.cancel(job=job)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        job = self.viewable(request, object_id)
        if request.method == "POST" and self.has_operate_permission(request):
            queue.cancel(job=job)
            return redirect(job)
        return render_in_admin(
            request,
            "jobs/job.html#state" if request.headers.get("HX-Request") else "jobs/job.html",
            title=job.label,
            job=job,
            children=job.children.order_by("pk"),
            waiting_note=queue.waiting_note(job),
        )


@adds_to("")
def jobs() -> Iterator[Part]:
    listed, whole = reverse("admin:jobs_job_changelist"), Job.objects.filter(parent=None)
    active = whole.filter(status__in=Job.ACTIVE)
    for job in active.order_by("-status", "pk")[:_MOST_SHOWN]:  # the running ones first
        yield Activity(job.label, job.get_absolute_url(), job.done, job.total, job.status)
    if (more := active.count() - _MOST_SHOWN) > 0:
        yield Activity(counted(more, "more job"), listed)
    oldest = Job.objects.filter(status=Job.Status.QUEUED).order_by("pk").first()
    idle = not Job.objects.filter(status=Job.Status.RUNNING).exclude(kind=Job.GROUP).exists()
    if oldest and idle and (note := queue.waiting_note(oldest)):
        yield Advice(
            f"{oldest.label}: {note}", Action("See the job", oldest.get_absolute_url()), Urgency.WAITING
        )
    recent = whole.filter(status=Job.Status.FAILED, finished_at__gt=timezone.now() - timedelta(days=1))
    if failed := recent.count():
        yield Advice(
            f"{counted(failed, 'job')} failed in the last 24 hours.",
            Action("See why", f"{listed}?status__exact=failed"),
        )
