from typing import Any, NoReturn

from django.db import models
from django.utils import timezone

from review.models.studies import Study


def _refuse(*args: Any, **kwargs: Any) -> NoReturn:
    raise TypeError("The log is append-only.")


class AppendOnly(models.QuerySet["LogEntry"]):
    update = delete = _refuse


class LogEntry(models.Model):
    """Something that an organiser did or saw which could bear on a study's result."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="log")
    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=200)
    action = models.CharField(max_length=30)
    detail = models.TextField(blank=True)
    data = models.JSONField(default=dict)

    objects = AppendOnly.as_manager()

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "log"

    def __str__(self) -> str:
        return f"{self.actor}: {self.action}"

    def save(self, **kwargs: Any) -> None:
        kwargs["force_insert"] = True
        super().save(**kwargs)

    delete = _refuse
