from django.db import models
from django.urls import reverse
from django.utils import timezone


class Job(models.Model):
    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        STOPPED = "stopped"  # by its cost cap, with work left
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (Status.QUEUED, Status.RUNNING)
    GROUP = "group"  # the kind of a job that only gathers its children

    kind = models.CharField(max_length=50)
    label = models.TextField()
    params = models.JSONField(default=dict)
    # A hash of the kind and the parameters. Work that is asked for twice is queued once.
    fingerprint = models.CharField(max_length=64, blank=True)
    actor = models.TextField(blank=True)  # the login that asked for it
    form_url = models.TextField(blank=True)  # the page on which it was asked for
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="children")
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    summary = models.TextField(blank=True)
    link = models.TextField(blank=True)
    result = models.JSONField(default=dict)
    # Each claim raises this, so a worker that has lost its lease can no longer write.
    attempt = models.PositiveIntegerField(default=0)
    heartbeat_at = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["fingerprint"],
                condition=models.Q(status__in=["queued", "running"]) & ~models.Q(fingerprint=""),
                name="one_active_job_for_a_fingerprint",
            )
        ]

    def __str__(self) -> str:
        return self.label

    def get_absolute_url(self) -> str:
        return reverse("admin:jobs_job_change", args=[self.pk])

    @property
    def active(self) -> bool:
        return self.status in self.ACTIVE

    @property
    def tone(self) -> str:
        return {"done": "good", "failed": "bad", "cancelled": "warn", "stopped": "warn"}.get(self.status, "")
