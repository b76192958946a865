"""The jobs on the admin's first page."""

from collections.abc import Iterator
from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from pixelproof.apps.console.dashboard import Action, Activity, Advice, Part, Urgency
from pixelproof.apps.console.hooks import adds_to
from pixelproof.apps.jobs import queue
from pixelproof.apps.jobs.models import Job
from pixelproof.markup import counted

_MOST_SHOWN = 5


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
