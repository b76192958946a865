from django.db import models
from django.utils import timezone

from pixelproof.apps.catalog.models.datasets import Dataset


class DatasetVersion(models.Model):
    """One state of an imported dataset's rows. The counts compare it with the version before.

    A dataset that has no such record is in its first version. `Instance.added_in` and `retired_in` hold the numbers.
    """

    COUNTS = ("unchanged", "rekeyed", "changed", "added", "removed")

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    source = models.TextField(blank=True)  # the name of the file or folder
    created_at = models.DateTimeField(default=timezone.now)

    unchanged = models.PositiveIntegerField(default=0)
    rekeyed = models.PositiveIntegerField(default=0)
    changed = models.PositiveIntegerField(default=0)
    added = models.PositiveIntegerField(default=0)
    removed = models.PositiveIntegerField(default=0)
    # For each of the other kinds, the primary keys of each row's old and new instance. One of them may be null.
    rows = models.JSONField(default=dict, blank=True)
    # An unchanged row follows its source to a new id. By the instance's primary key, the id that it had before.
    former_ids = models.JSONField(default=dict, blank=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["dataset", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"Version {self.number}"
