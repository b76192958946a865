from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from pixelproof.apps.console.access import render_in_admin
from pixelproof.apps.console.read_only import ReadOnlyAdmin
from pixelproof.apps.jobs import dashboard, queue  # noqa: F401 - dashboard registers itself
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.registry import spelled_for
from pixelproof.params import Interface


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
